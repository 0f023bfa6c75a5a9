"""What a way of ranking genes consists of."""

from collections.abc import Callable
from dataclasses import dataclass

from gems_app.arrays import Floats, Ints


@dataclass(frozen=True)
class Ranker:
    name: str
    title: str
    summary: str
    # From training values and their labels (0, 1, ... with none absent) to gene numbers, best first.
    rank: Callable[[Floats, Ints], Ints]
