"""One candidate, fitted on all samples with the same steps that cross-validation judged."""

from dataclasses import dataclass

import numpy as np

from gems_app.arrays import Floats, NamedArrays
from gems_app.data.cohort import Cohort
from gems_app.methods.candidate import Candidate
from gems_app.methods.classifier import Training
from gems_app.methods.geometry import nested_views, view_of
from gems_app.methods.preprocessing import Scaler, transformed
from gems_app.methods.registry import CLASSIFIERS, RANKERS
from gems_app.progress import StopFlag


@dataclass(frozen=True, eq=False)
class LinearRule:
    weights: Floats  # genes x classes
    offsets: Floats


@dataclass(frozen=True, eq=False)
class ProfileRule:
    """Scores by comparison with the training samples, so it has to keep them."""

    profiles: Floats  # training samples x genes, scaled
    fitted: NamedArrays


@dataclass(frozen=True, eq=False)
class Predictor:
    candidate: Candidate
    genes: tuple[str, ...]  # best first, if they were ranked
    scaler: Scaler
    rule: LinearRule | ProfileRule
    temperature: float

    def scores(self, values: Floats, n_classes: int) -> Floats:
        """From values as in a file, with a column for each of `genes`, to samples x classes."""
        scaled = self.scaler.apply(transformed(values, self.candidate.preprocessing.transform))
        if isinstance(self.rule, LinearRule):
            return scaled @ self.rule.weights + self.rule.offsets
        classifier, view = CLASSIFIERS[self.candidate.classifier], view_of(scaled, self.rule.profiles)
        scores: Floats = classifier.score(self.rule.fitted, [self.candidate.setting], view, n_classes)[0]
        return scores


def fit_predictor(candidate: Candidate, temperature: float, cohort: Cohort, stop: StopFlag) -> tuple[Predictor, int]:
    """The predictor, and how many of its solver runs stopped short."""
    values = transformed(cohort.values, candidate.preprocessing.transform)
    scaler = Scaler.fit(values, candidate.preprocessing.scaling)
    profiles, genes = scaler.apply(values), np.arange(len(cohort.genes))
    if candidate.subset:
        genes = RANKERS[candidate.subset.ranker].rank(profiles, cohort.labels)[: candidate.subset.count]
        profiles = profiles[:, genes]

    classifier = CLASSIFIERS[candidate.classifier]
    view, _ = next(nested_views(profiles, profiles[:0], [slice(None)], stop))
    fit = classifier.fit(Training(view, cohort.labels, len(cohort.classes), stop), [candidate.setting])
    linear = classifier.linear_form(fit.arrays, candidate.setting)
    rule = LinearRule(profiles.T @ linear[0], linear[1]) if linear else ProfileRule(profiles, fit.arrays)
    names = tuple(cohort.genes[gene] for gene in genes)
    return Predictor(candidate, names, scaler.of_genes(genes), rule, temperature), fit.unconverged
