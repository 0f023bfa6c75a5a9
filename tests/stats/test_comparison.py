from itertools import product

import numpy as np
import pytest
from scipy.stats import binomtest

from gems_app.stats.comparison import Calls, permutation_p, wilcoxon_p
from gems_app.stats.metrics import accuracy, confusion_matrix, rci

SAMPLING_ERROR = 0.015  # three standard errors of 9,999 permutations, at worst


def disagreeing(first_alone_right, second_alone_right, both_right=30, copies=1):
    counts = [first_alone_right, second_alone_right, both_right]
    first, second = (np.tile(np.repeat(wrong, counts), copies) for wrong in ([0, 1, 0], [1, 0, 0]))
    patients = np.tile(np.arange(sum(counts)), copies)
    return Calls(patients % 2, patients, {"a": (patients + first) % 2, "b": (patients + second) % 2}, 2)


@pytest.mark.parametrize(("wins", "losses"), [(9, 2), (3, 5), (4, 4), (14, 0)])
def test_for_accuracy_on_one_set_it_is_the_exact_mcnemar_test(wins, losses):
    p = permutation_p([disagreeing(wins, losses)], "a", "b", accuracy)
    assert p == pytest.approx(binomtest(wins, wins + losses).pvalue, abs=SAMPLING_ERROR)
    assert p >= 1 / 10_000


def test_repeats_are_not_fresh_evidence_but_other_data_sets_are():
    once = permutation_p([disagreeing(5, 1)], "a", "b", accuracy)
    assert permutation_p([disagreeing(5, 1, copies=10)], "a", "b", accuracy) == once
    across = permutation_p([disagreeing(5, 1)] * 3, "a", "b", accuracy)
    assert across == pytest.approx(binomtest(15, 18).pvalue, abs=SAMPLING_ERROR)


def test_rci_across_two_unequal_sets_against_every_possible_swap():
    generator, data_sets, differences = np.random.default_rng(0), [], []
    for size in (7, 9):
        actual = np.arange(size) % 3
        a, b = (
            np.where(generator.random(size) < share, generator.integers(3, size=size), actual) for share in (0.2, 0.9)
        )
        data_sets.append(Calls(actual, np.arange(size), {"a": a, "b": b}, 3))
        swaps = np.array(list(product([False, True], repeat=size)))
        one, other = (rci(confusion_matrix(actual, np.where(swaps, *pair), 3)) for pair in ((b, a), (a, b)))
        differences.append(one - other)
    sums = abs(np.add.outer(*differences))
    assert permutation_p(data_sets, "a", "b", rci) == pytest.approx(
        np.mean(sums >= sums[0, 0] - 1e-9), abs=SAMPLING_ERROR
    )


def test_identical_methods_do_not_differ():
    assert permutation_p([disagreeing(0, 0)], "a", "b", accuracy) == 1
    assert wilcoxon_p(np.ones(21), np.ones(21)) == 1


def test_the_signed_rank_test_leaves_out_level_pairs():
    assert wilcoxon_p(np.array([1, 2, 3, 4, 5, 6, 0, 0.0]), np.zeros(8)) == pytest.approx(2 / 2**6)
