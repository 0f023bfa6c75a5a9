"""The one way in which loops are compiled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use and keep the result on disk. The GIL is released, so threads run in parallel."""
    return _jit(function)


def compiled_sum(function: Function) -> Function:
    """The same, for a loop whose terms may be added in any order, and so several at once."""
    return _jit(function, fastmath={"reassoc"})


def _jit(function: Function, **options: object) -> Function:
    jit = partial(numba.njit, function, nogil=True, error_model="numpy", **options)
    try:
        return cast(Function, jit(cache=True))
    except RuntimeError:  # no folder can be written, so each process compiles for itself
        return cast(Function, jit(cache=False))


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
