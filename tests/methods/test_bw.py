import numpy as np
from scipy.stats import f_oneway

from gems_app.methods.bw import BW, bw_ratios
from tests.support import simulate


def test_is_the_f_statistic_without_its_degrees_of_freedom():
    values, labels = simulate()
    f = f_oneway(*(values[labels == label] for label in range(3))).statistic
    np.testing.assert_allclose(bw_ratios(values, labels), f * 2 / (len(labels) - 3))


def test_a_large_offset_costs_no_precision():
    values, labels = simulate()
    np.testing.assert_allclose(bw_ratios(values + 1e8, labels), bw_ratios(values, labels), rtol=1e-5)


def test_a_perfect_gene_comes_first_and_a_constant_one_last():
    values, labels = simulate(n_genes=10)
    values[:, 0], values[:, 7] = 0.1, 0.1 * labels + 0.7
    ranking = BW.rank(values, labels)
    assert (ranking[0], ranking[-1]) == (7, 0)


def test_tied_genes_keep_their_order_whatever_their_scale():
    values, labels = simulate()
    copies = values[:, [0]] * np.linspace(0.1, 7, 30) + np.arange(30)
    assert list(BW.rank(copies, labels)) == list(range(30))
