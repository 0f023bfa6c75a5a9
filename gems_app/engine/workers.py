"""Running work on threads, in a way that a stop request can always interrupt."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from threading import Thread
from typing import TypeVar

from threadpoolctl import threadpool_limits

from gems_app.problems import refusal
from gems_app.progress import StopFlag

POLL_SECONDS = 0.05
PARTING_SECONDS = 0.5
MAX_DEFAULT_WORKERS = 8  # each worker holds its own scaled copy of the matrix

T = TypeVar("T")


@contextmanager
def threads(workers: int | None, stop: StopFlag) -> Iterator[Executor]:
    if workers is None:
        workers = min(os.cpu_count() or 1, MAX_DEFAULT_WORKERS)
    if workers < 1:
        raise refusal("invalid-setting", f"The number of workers must be 1 or more, not {workers}.")
    executor = ThreadPoolExecutor(workers, thread_name_prefix="gems")
    # One BLAS thread each: workers don't compete, and rounding doesn't depend on their number.
    with threadpool_limits(limits=1):
        try:
            yield executor
        except BaseException:
            stop.set()
            # A worker that is compiling can't be interrupted. It is left to finish alone.
            closing = Thread(target=lambda: executor.shutdown(cancel_futures=True))
            closing.start()
            closing.join(PARTING_SECONDS)
            raise
        executor.shutdown()


def result_of(future: Future[T], stop: StopFlag) -> T:
    while not wait([future], timeout=POLL_SECONDS).done:
        stop.check()
    stop.check()
    return future.result()
