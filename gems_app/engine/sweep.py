"""The unit of work: fit every candidate on some training rows, and score it on some held-out rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gems_app.arrays import Floats, Ints
from gems_app.engine.search import Search
from gems_app.engine.splits import Split
from gems_app.methods.candidate import TopGenes
from gems_app.methods.classifier import Training
from gems_app.methods.geometry import View, nested_views
from gems_app.methods.preprocessing import Scaler, Scaling, Transform
from gems_app.methods.registry import CLASSIFIERS, RANKERS
from gems_app.progress import StopFlag


@dataclass(frozen=True)
class Sweep:
    scores: Floats  # candidates x held-out rows x classes; minus infinity for a class absent from training
    unconverged: int


def sweep(
    search: Search,
    matrices: Mapping[Transform, Floats],
    split: Split,
    training_labels: Ints,
    n_classes: int,
    stop: StopFlag,
) -> Sweep:
    """A pure function that is never given the held-out labels. Its loops run from dear work to cheap."""
    present, labels = np.unique(training_labels, return_inverse=True)
    scores = np.full((len(search.candidates), len(split.held_out), n_classes), -np.inf)
    if len(present) == 1:
        scores[..., present] = 0
        return Sweep(scores, 0)

    unconverged = 0
    for preprocessing in search.preprocessing:
        values, held_out = _scaled(matrices[preprocessing.transform], split, preprocessing.scaling, stop)
        for subset, (view, held_out_view) in _views(search, values, labels, held_out, stop):
            training = Training(view, labels, len(present), stop)
            for name, settings in search.settings.items():
                stop.check()
                classifier = CLASSIFIERS[name]
                fit = classifier.fit(training, settings)
                block = search.block(name, preprocessing, subset)
                scores[block, :, present] = classifier.score(fit.arrays, settings, held_out_view, len(present))
                unconverged += fit.unconverged
    return Sweep(scores, unconverged)


def _scaled(matrix: Floats, split: Split, scaling: Scaling, stop: StopFlag) -> tuple[Floats, Floats]:
    stop.check()
    training = matrix[split.training]
    stop.check()
    scaler = Scaler.fit(training, scaling)
    stop.check()
    return scaler.apply(training), scaler.apply(matrix[split.held_out])


def _views(
    search: Search, training: Floats, labels: Ints, held_out: Floats, stop: StopFlag
) -> Iterator[tuple[TopGenes | None, tuple[View, View]]]:
    if None in search.subsets:
        yield None, next(nested_views(training, held_out, [slice(None)], stop))
    smallest_first = [subset for subset in reversed(search.subsets) if subset]
    for ranker in dict.fromkeys(subset.ranker for subset in smallest_first):
        subsets = [subset for subset in smallest_first if subset.ranker == ranker]
        ranking = RANKERS[ranker].rank(training, labels)
        groups = [ranking[start:end] for start, end in pairwise([0, *(subset.count for subset in subsets)])]
        yield from zip(subsets, nested_views(training, held_out, groups, stop), strict=True)
