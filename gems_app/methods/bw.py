"""BW: each gene's between-class sum of squares over its within-class sum of squares."""

import numpy as np

from gems_app.arrays import Floats, Ints, order_ignoring_rounding
from gems_app.methods.compiling import compiled
from gems_app.methods.ranker import Ranker

# A within-class sum this small beside the between-class sum is rounding error, not spread.
NEGLIGIBLE = 1e-20


@compiled
def _sums_of_squares(values: Floats, labels: Ints, n_classes: int) -> tuple[Floats, Floats]:
    n_samples, n_genes = values.shape
    sizes = np.zeros(n_classes)
    means = np.zeros((n_classes, n_genes))
    overall = np.zeros(n_genes)
    # Measured from the first sample, a constant gene's sums are exactly zero.
    origin = values[0]
    for sample in range(n_samples):
        row, mean = values[sample], means[labels[sample]]
        sizes[labels[sample]] += 1
        for gene in range(n_genes):
            mean[gene] += row[gene] - origin[gene]
    for label in range(n_classes):
        for gene in range(n_genes):
            overall[gene] += means[label, gene] / n_samples
            means[label, gene] /= sizes[label]

    between = np.zeros(n_genes)
    within = np.zeros(n_genes)
    for label in range(n_classes):
        for gene in range(n_genes):
            between[gene] += sizes[label] * (means[label, gene] - overall[gene]) ** 2
    for sample in range(n_samples):
        row, mean = values[sample], means[labels[sample]]
        for gene in range(n_genes):
            within[gene] += (row[gene] - origin[gene] - mean[gene]) ** 2
    return between, within


def bw_ratios(values: Floats, labels: Ints) -> Floats:
    """0 for a constant gene; infinite for one that varies between classes only."""
    between, within = _sums_of_squares(np.ascontiguousarray(values), labels, int(labels.max()) + 1)
    ratios = np.where(between > 0, np.inf, 0)
    return np.divide(between, within, out=ratios, where=within > NEGLIGIBLE * between)


BW = Ranker(
    name="bw",
    title="Between/within ratio (BW)",
    summary="Prefers genes that differ a lot between classes and little within each class.",
    rank=lambda values, labels: order_ignoring_rounding(-bw_ratios(values, labels)),
)
