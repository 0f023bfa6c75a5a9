"""The one way in which loops are compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use and keep the result on disk. The GIL is released, so threads run in parallel."""
    return cast(Function, numba.njit(nogil=True, cache=True, error_model="numpy")(function))


def compiled_sum(function: Function) -> Function:
    """The same, for a loop whose terms may be added in any order, and so several at once."""
    return cast(Function, numba.njit(nogil=True, cache=True, error_model="numpy", fastmath={"reassoc"})(function))


@contextmanager
def on_compiling(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` whenever a loop is not on disk yet."""

    class Listener(event.Listener):
        def on_start(self, details: object) -> None:
            announce()

        def on_end(self, details: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
