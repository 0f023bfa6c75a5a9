"""What kind of numbers a matrix holds."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gems_app.arrays import Floats

LARGEST_LOGARITHM = 50
SPARSE_SHARE = 0.01  # of zeros: sequencing has many, and a scanner nearly none
SKEWED = 1.5  # ratios have a mean this many times their median, or more; their logarithms do not
MOST_VALUES_READ = 2_000_000

Kind = Literal["counts", "intensities", "logs"]


@dataclass(frozen=True)
class Scale:
    kind: Kind
    reason: str  # a clause about the values

    @classmethod
    def of(cls, values: Floats) -> "Scale":
        some = values[:: 1 + values.size // MOST_VALUES_READ]
        some = some[np.isfinite(some)]
        if not some.size:
            return cls("logs", "none is known")
        lowest, median, high, highest = np.quantile(some, [0, 0.5, 0.999, 1])
        extent, zeros = f"they run from {lowest:,.4g} to {highest:,.8g}", np.mean(some == 0)
        if lowest == 0 and highest > LARGEST_LOGARITHM and zeros > SPARSE_SHARE and (some % 1 == 0).all():
            return cls("counts", f"they are whole numbers up to {highest:,.0f}, and {zeros:.0%} are zero")
        if high > LARGEST_LOGARITHM:
            return cls("intensities", f"{extent}, further than logarithms go")
        if lowest > 0 and high > 10 * median and some.mean() > SKEWED * median:
            return cls("intensities", f"{extent}, all above zero and with a long tail of high ones")
        return cls("logs", extent)
