"""Where a plan and a data set don't suit each other."""

from collections.abc import Iterator

from gems_app.data.dataset import Dataset
from gems_app.engine.plan import Plan
from gems_app.problems import Problem


def check_plan(plan: Plan, data: Dataset) -> Iterator[Problem]:
    if data.n_patients < plan.outer_folds:
        message = f"There are only {data.n_patients} patients for {plan.outer_folds} folds, so each is one fold."
        yield Problem("fewer-folds", "info", message)
    if any(step.transform == "log2" for step in plan.preprocessing):
        negative = (data.expression.to_numpy() < 0).mean()
        if negative:
            yield Problem(
                "negative-values",
                "warning",
                f"{max(negative, 0.001):.1%} of the values are negative, and the logarithm treats them all as zero.",
                "If the values are logarithms already, use them as they are.",
            )
    for column in filter(None, (data.batch_column, data.split_column)):
        message = f'The {plan.design} design draws its own folds, and takes no account of column "{column}".'
        yield Problem("column-unused", "warning", message)
