"""The kernels and costs that a support vector machine is tried with."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gems_app.methods.classifier import Setting
from gems_app.methods.geometry import Kernel
from gems_app.values import Ascending, Distinct, Value

KernelName = Literal["linear", "polynomial", "rbf"]
Degree = Annotated[int, Field(ge=1, le=6)]
Positive = Annotated[float, Field(ge=1e-12, le=1e12)]


class SvmSetting(Setting):
    degree: Degree | None = None  # 1 is the linear kernel
    width: Positive | None = None
    cost: Positive

    @model_validator(mode="after")
    def _has_one_kernel(self) -> Self:
        if (self.degree is None) == (self.width is None):
            raise ValueError("A kernel has either a degree or a width.")
        return self

    def kernel(self, typical_squared_distance: float) -> Kernel:
        if self.width is not None:
            return Kernel("rbf", self.width**2 * typical_squared_distance)
        return Kernel("power", self.degree or 1)

    def describe(self) -> str:
        if self.width is not None:
            return f"RBF kernel of width {self.width:g}, cost {self.cost:g}"
        kernel = "linear kernel" if self.degree == 1 else f"polynomial kernel of degree {self.degree}"
        return f"{kernel}, cost {self.cost:g}"


class SvmGrid(Value):
    kernels: Distinct[KernelName] = Field(
        default=("linear", "polynomial"),
        title="Kernels",
        description="The shapes of boundary to try: flat (linear) or curved (polynomial, rbf).",
    )
    degrees: Ascending[Degree] = Field(
        default=(2, 3), title="Polynomial degrees", description="A higher degree bends more."
    )
    widths: Ascending[Positive] = Field(
        default=(1, 2, 4),
        title="RBF widths",
        description="In multiples of the median distance between samples. A narrower one bends more.",
    )
    costs: Ascending[Positive] = Field(
        default=(0.0001, 0.01, 1, 100),
        title="Costs",
        description="How hard the machine tries to get every training sample right.",
    )

    def settings(self) -> list[SvmSetting]:
        """From the simplest boundary to the most flexible."""
        degrees = {1} if "linear" in self.kernels else set()
        degrees.update(self.degrees if "polynomial" in self.kernels else ())
        widths = self.widths if "rbf" in self.kernels else ()
        return [
            *(SvmSetting(degree=degree, cost=cost) for degree in sorted(degrees) for cost in self.costs),
            *(SvmSetting(width=width, cost=cost) for width in reversed(widths) for cost in self.costs),
        ]


def cost_paths(settings: Sequence[SvmSetting]) -> Iterator[slice]:
    """The runs of `settings` that share a kernel. Within each, the cost rises."""
    start = 0
    for _, path in groupby(settings, key=lambda setting: (setting.degree, setting.width)):
        end = start + len(list(path))
        yield slice(start, end)
        start = end
