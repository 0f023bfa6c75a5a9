"""The one way in which loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use and keep the result on disk. The GIL is released, so threads run in parallel."""
    return cast(Function, numba.njit(nogil=True, cache=True, error_model="numpy")(function))
