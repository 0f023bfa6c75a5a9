"""The unit of work: fit every candidate on some training rows, and score it on some held-out rows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from gems_app.arrays import Floats, Ints
from gems_app.engine.search import Search
from gems_app.engine.splits import Split
from gems_app.methods.candidate import TopGenes
from gems_app.methods.classifier import Training
from gems_app.methods.geometry import View, nested_views
from gems_app.methods.preprocessing.preparation import prepare
from gems_app.methods.preprocessing.steps import Preprocessing
from gems_app.methods.ranker import Genes
from gems_app.methods.registry import LEARNERS, RANKERS
from gems_app.progress import StopFlag


@dataclass(frozen=True)
class Sweep:
    scores: Floats  # candidates x held-out rows x classes; minus infinity for a class absent from training
    unconverged: int


def sweep(
    search: Search,
    matrices: Mapping[Preprocessing, Floats],
    split: Split,
    training_labels: Ints,
    n_classes: int,
    stop: StopFlag,
) -> Sweep:
    """A pure function that is never given the held-out labels. Its loops run from dear work to cheap.

    `matrices` have been through the sample-wise steps.
    """
    present, labels = np.unique(training_labels, return_inverse=True)
    scores = np.full((len(search.candidates), len(split.held_out), n_classes), -np.inf)
    if len(present) == 1:
        scores[..., present] = 0
        return Sweep(scores, 0)

    unconverged = 0
    for steps in search.preprocessing:
        stop.check()
        preparation, values = prepare(matrices[steps][split.training], steps, search.conditions.eligible, stop)
        held_out = preparation.apply(matrices[steps][split.held_out], stop)
        for subsets, (view, held_out_view) in _views(search, Genes(values, labels, stop), held_out):
            training = Training(view, labels, len(present), search.conditions.seed, stop)
            for name, settings in search.settings.items():
                stop.check()
                fit = LEARNERS[name].fit(training, settings)
                block = LEARNERS[name].score(fit.arrays, settings, held_out_view, len(present))
                for subset in subsets:
                    scores[search.block(name, steps, subset), :, present] = block
                unconverged += fit.unconverged
    return Sweep(scores, unconverged)


def _views(search: Search, genes: Genes, held_out: Floats) -> Iterator[tuple[list[TopGenes | None], tuple[View, View]]]:
    """Each distinct set of genes once, with the subsets that come to it."""
    if None in search.subsets:
        yield [None], next(nested_views(genes.values, held_out, None, [held_out.shape[1]], genes.stop))
    for ranker, options in search.conditions.ranker_options.items():
        if subsets := [subset for subset in reversed(search.subsets) if subset and subset.ranker == ranker]:
            ranking = RANKERS[ranker].rank(genes, subsets[-1].count, options)
            by_count: dict[int, list[TopGenes | None]] = defaultdict(list)
            for subset in subsets:
                by_count[min(subset.count, len(ranking))].append(subset)
            views = nested_views(genes.values, held_out, ranking, list(by_count), genes.stop)
            yield from zip(by_count.values(), views, strict=True)
