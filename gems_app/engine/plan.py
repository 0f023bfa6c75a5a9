"""The Plan: everything that a user decides about a study, apart from the data."""

from collections.abc import Collection
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PlainValidator, SerializeAsAny, field_validator

from gems_app.methods.preprocessing import Preprocessing
from gems_app.methods.registry import CLASSIFIERS, RANKERS
from gems_app.problems import quoted
from gems_app.values import Distinct, Value

DESIGNS = {"kfold": "Stratified folds outside to estimate the performance, and inside to make the choices."}
MAX_FOLDS = 100
MAX_REPEATS = 100
MAX_SEED = 2**31 - 1


def _known(name: str, kind: str, names: Collection[str]) -> str:
    if (plain := name.strip().lower()) not in names:
        raise ValueError(f'There is no {kind} called "{name}". Choose from {quoted(names, limit=len(names))}.')
    return plain


def _gene_count(value: object) -> int | Literal["all"]:
    text = str(value).strip().lower()
    if text == "all":
        return "all"
    if not text.isdecimal() or int(text) < 1:
        raise ValueError(f'"{value}" is not a number of genes. Give whole numbers from 1 up, or "all".')
    return int(text)


ClassifierName = Annotated[str, AfterValidator(lambda name: _known(name, "classifier", CLASSIFIERS))]
RankerName = Annotated[str, AfterValidator(lambda name: _known(name, "ranker", RANKERS))]
DesignName = Annotated[str, AfterValidator(lambda name: _known(name, "design", DESIGNS))]
GeneCount = Annotated[int | Literal["all"], PlainValidator(_gene_count)]


class Plan(Value):
    """Wherever a field lists several options, the inner cross-validation chooses among them."""

    classifiers: Distinct[ClassifierName]
    rankers: Distinct[RankerName] = ("bw",)
    genes: Distinct[GeneCount] = ("all",)
    design: DesignName = "kfold"
    outer_folds: int = Field(default=10, ge=2, le=MAX_FOLDS)
    inner_folds: int = Field(default=9, ge=2, le=MAX_FOLDS)
    repeats: int = Field(default=1, ge=1, le=MAX_REPEATS)
    seed: int = Field(default=0, ge=0, le=MAX_SEED)
    preprocessing: Distinct[Preprocessing] = (Preprocessing(),)
    grids: dict[ClassifierName, SerializeAsAny[Value]] = Field(default={}, validate_default=True)

    @field_validator("grids", mode="before")
    @classmethod
    def _a_grid_for_every_classifier(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        grids = {_known(str(name), "classifier", CLASSIFIERS): grid for name, grid in given.items()}
        return {name: kind.grid_type.model_validate(grids.get(name, {})) for name, kind in CLASSIFIERS.items()}
