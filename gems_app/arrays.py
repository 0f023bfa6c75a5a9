"""Names for the kinds of array that pass between modules. A matrix always has samples in rows."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Bools: TypeAlias = NDArray[np.bool_]
NamedArrays: TypeAlias = dict[str, NDArray[Any]]


def order_ignoring_rounding(values: Floats) -> Ints:
    """Ascending order along the last axis. Values that differ only by rounding error keep their places."""
    mantissas, exponents = np.frexp(values)
    return np.argsort(np.ldexp(mantissas.astype(np.float32).astype(np.float64), exponents), kind="stable")
