"""One candidate, fitted on all samples with the same steps that cross-validation judged."""

from dataclasses import dataclass, replace

import numpy as np

from gems_app.arrays import Floats, NamedArrays
from gems_app.data.cohort import Cohort
from gems_app.methods.candidate import Candidate, Conditions
from gems_app.methods.classifier import Keeps, Training
from gems_app.methods.geometry import nested_views, view_of
from gems_app.methods.preprocessing.preparation import Preparation, prepare
from gems_app.methods.preprocessing.sample_wise import sample_wise
from gems_app.methods.ranker import Genes
from gems_app.methods.registry import LEARNERS, RANKERS
from gems_app.progress import StopFlag


@dataclass(frozen=True, eq=False)
class Predictor:
    candidate: Candidate
    inputs: tuple[str, ...]  # the genes that it reads
    preparation: Preparation
    vectors: Floats  # what a sample is multiplied by, over `genes`: training profiles, weights or nothing
    fitted: NamedArrays

    @property
    def genes(self) -> tuple[str, ...]:
        """Those that reach the classifier: best first, if they were ranked."""
        return tuple(self.inputs[column] for column in self.preparation.genes)

    @property
    def keeps(self) -> Keeps:
        return LEARNERS[self.candidate.classifier].keeps(self.candidate.setting)

    @property
    def holds_profiles(self) -> bool:
        return self.keeps == "profiles" or self.preparation.donors is not None

    @property
    def gene_weights(self) -> Floats | None:
        """How much each of `genes` counts, where that has a plain meaning."""
        if self.keeps == "weights":
            weights: Floats = np.abs(self.vectors).max(axis=0)
            return weights
        return LEARNERS[self.candidate.classifier].gene_weights(self.fitted, self.vectors.shape[1])

    def scores(self, values: Floats, n_classes: int) -> Floats:
        """From values as in a file, with a column for each of `inputs`, to samples x classes."""
        prepared = self.preparation.apply(sample_wise(values, self.candidate.preprocessing), StopFlag())
        classifier, view = LEARNERS[self.candidate.classifier], view_of(prepared, self.vectors)
        scores: Floats = classifier.score(self.fitted, [self.candidate.setting], view, n_classes)[0]
        return scores


def fit_predictor(
    candidate: Candidate, conditions: Conditions, cohort: Cohort, stop: StopFlag
) -> tuple[Predictor, int]:
    """The predictor, and how many of its solver runs stopped short."""
    steps, subset = candidate.preprocessing, candidate.subset
    preparation, profiles = prepare(sample_wise(cohort.values, steps), steps, conditions.eligible, stop)
    if subset:
        genes = Genes(profiles, cohort.labels, stop)
        ranking = RANKERS[subset.ranker].rank(genes, subset.count, conditions.ranker_options[subset.ranker])
        preparation, profiles = preparation.of_genes(ranking), profiles[:, ranking]
    inputs = cohort.genes
    if not steps.reads_every_gene:
        inputs = tuple(inputs[column] for column in preparation.genes)
        preparation = replace(preparation, genes=np.arange(len(inputs)))

    classifier = LEARNERS[candidate.classifier]
    view, _ = next(nested_views(profiles, profiles[:0], None, [profiles.shape[1]], stop))
    fit = classifier.fit(Training(view, cohort.labels, len(cohort.classes), conditions.seed, stop), [candidate.setting])
    keeps, fitted = classifier.keeps(candidate.setting), fit.arrays
    vectors = profiles if keeps == "profiles" else profiles[:0]
    if keeps == "weights":
        vectors = fitted["coefficients"][0].T @ profiles
        fitted = fitted | {"coefficients": np.eye(len(vectors))[None]}
    return Predictor(candidate, inputs, preparation, np.ascontiguousarray(vectors), fitted), fit.unconverged
