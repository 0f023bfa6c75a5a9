"""Methods straight from their definitions, with general-purpose solvers."""

import numpy as np
from scipy.optimize import minimize


def golub_score(one, other):
    spreads = [group.std(axis=0, ddof=1) if len(group) > 1 else 0 for group in (one, other)]
    gap, noise = one.mean(axis=0) - other.mean(axis=0), sum(spreads)
    return np.divide(gap, noise, out=np.zeros_like(gap), where=noise > 1e-12)


def joint_objective(name, kernel, labels, coefficients):
    bias, margin = (1, 2) if name == "svm-ww" else (0, 1)
    own = coefficients[np.arange(len(labels)), labels]
    return np.trace(coefficients.T @ (kernel + bias) @ coefficients) / 2 - margin * own.sum()


def joint_dual(name, kernel, labels, cost):
    """Weston-Watkins or Crammer-Singer, in one multiplier for each sample and wrong class."""
    bias, margin = (1, 2) if name == "svm-ww" else (0, 1)
    n_classes = labels.max() + 1
    rows, wrong = np.nonzero(labels[:, None] != np.arange(n_classes))
    signs = np.eye(n_classes)[labels[rows]] - np.eye(n_classes)[wrong]
    hessian = (kernel + bias)[np.ix_(rows, rows)] * (signs @ signs.T)
    unit = min(cost, 1 / hessian.diagonal().mean())  # keeps the unknowns near 1
    of_sample = 1.0 * (rows == np.arange(len(labels))[:, None])
    capped = {"type": "ineq", "fun": lambda a: cost / unit - of_sample @ a, "jac": lambda a: -of_sample}
    found = minimize(
        lambda a: (unit * a @ hessian @ a / 2 - margin * a.sum(), unit * hessian @ a - margin),
        np.zeros(len(rows)),
        jac=True,
        method="SLSQP",
        bounds=[(0, cost / unit)] * len(rows),
        constraints=[capped] if name == "svm-cs" else [],
        options={"ftol": 1e-14, "maxiter": 3000},
    )
    coefficients = of_sample @ (unit * found.x[:, None] * signs)
    return coefficients, joint_objective(name, kernel, labels, coefficients)


def lssvm(kernel, labels, gamma):
    """The bordered system. Gamma is relative to the variance of the samples in the kernel's space."""
    n, variance = len(labels), kernel.diagonal().mean() - kernel.mean()
    ridge = variance / gamma if gamma else 0
    system = np.block([[kernel + ridge * np.eye(n), np.ones((n, 1))], [np.ones((1, n)), 0]])
    targets = np.vstack([2 * np.eye(labels.max() + 1)[labels] - 1, np.zeros(labels.max() + 1)])
    solution = np.linalg.solve(system, targets) if gamma else np.linalg.lstsq(system, targets, rcond=1e-12)[0]
    return solution[:-1], solution[-1]


def fisher_distances(known, labels, new):
    """Squared Mahalanobis distances to the class means, by the classes' mean covariance."""
    known, new = known / known.std(axis=0), new / known.std(axis=0)
    groups = [known[labels == label] for label in np.unique(labels)]
    within = np.mean([np.atleast_2d(np.cov(group, rowvar=False, ddof=0)) for group in groups], axis=0)
    inverse = np.linalg.inv(within + 1e-8 * np.eye(len(within)))
    gaps = [new - group.mean(axis=0) for group in groups]
    return np.transpose([(gap @ inverse * gap).sum(axis=1) for gap in gaps])


def impute_from_correlated(values, training):
    result = values.copy()
    if np.isnan(values).any():
        training = np.where(np.isnan(training), np.nanmean(training, axis=0), training)
        correlations = np.corrcoef(training, rowvar=False) - 3 * np.eye(training.shape[1])
        scores = (values - training.mean(axis=0)) / training.std(axis=0)
        for row, gene in np.argwhere(np.isnan(values)):
            donors = scores[row, np.argsort(-correlations[gene])[: max(1, round(0.05 * len(correlations)))]]
            score = 0 if np.isnan(donors).all() else np.nanmean(donors)
            result[row, gene] = training[:, gene].mean() + training[:, gene].std() * score
    return result
