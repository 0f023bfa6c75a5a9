"""Classification trees as plain arrays. scikit-learn grows them, by Gini impurity."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from gems_app.arrays import Floats, Ints, NamedArrays
from gems_app.methods.classifier import ArrayLayout, Layout

# Node 0 is the root. A leaf's children are 0, and any other node's come after it.
TREE_LAYOUT: Layout = {
    "children": ArrayLayout(("nodes", "sides"), indexes="nodes"),
    "columns": ArrayLayout(("nodes",), indexes="genes"),
    "thresholds": ArrayLayout(("nodes",)),
    "counts": ArrayLayout(("nodes", "classes")),
}


def grow(values: Floats, labels: Ints, n_classes: int, seed: int, smallest_leaf: int = 1) -> NamedArrays:
    grown = DecisionTreeClassifier(min_samples_leaf=smallest_leaf, random_state=seed).fit(values, labels)
    tree = grown.tree_
    counts = np.zeros((tree.node_count, n_classes))
    counts[:, grown.classes_] = np.rint(tree.value[:, 0] * tree.n_node_samples[:, None])
    return {
        "children": np.maximum(np.stack([tree.children_left, tree.children_right], axis=1), 0),
        "columns": np.maximum(tree.feature, 0),
        "thresholds": tree.threshold.copy(),
        "counts": counts,
    }


def leaf_scores(tree: NamedArrays, values: Floats, smallest_split: int = 2) -> Floats:
    """The log of each class's share, smoothed, in the node where each sample stops."""
    rows, nodes = np.arange(len(values)), np.zeros(len(values), dtype=np.intp)
    may_split = tree["counts"].sum(axis=1) >= smallest_split
    while True:
        goes_right = values[rows, tree["columns"][nodes]] > tree["thresholds"][nodes]
        children = tree["children"][nodes, goes_right.astype(np.intp)]
        moves = may_split[nodes] & (children > nodes)
        if not moves.any():
            counts = tree["counts"][nodes] + 1 / tree["counts"].shape[1]
            scores: Floats = np.log(counts / counts.sum(axis=1, keepdims=True))
            return scores
        nodes = np.where(moves, children, nodes)
