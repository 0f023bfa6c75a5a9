"""A model applied to new samples. Where their classes are known, that is an external validation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gems_app.data.dataset import Dataset
from gems_app.data.names import match_names
from gems_app.model.matching import count_genes_found
from gems_app.model.model import NO_CALL, Model
from gems_app.problems import Problem, counted, quoted
from gems_app.stats.evaluation import Evaluation


@dataclass(frozen=True, eq=False)
class Application:
    model: Model
    calls: pd.DataFrame  # from `Model.predict`
    genes_found: int
    validation: Evaluation | None  # of the most probable classes, whether or not they were confident enough
    problems: tuple[Problem, ...]

    @classmethod
    def of(cls, model: Model, data: Dataset, min_confidence: float | None = None) -> "Application":
        calls, found, labels = model.predict(data, min_confidence), count_genes_found(model.genes, data), data.labels
        if labels is None or list(labels.index) != list(calls["sample"]):  # the model had to turn the file round
            return cls(model, calls, found, None, data.problems)
        ours = match_names(list(data.class_sizes), model.classes)
        actual = pd.Index(model.classes).get_indexer(pd.Index(labels.map(ours), dtype=object))
        rows, problems, validation = np.flatnonzero(actual >= 0), list(data.problems), None
        if unknown := {name: size for name, size in data.class_sizes.items() if name not in ours}:
            message = (
                f"The model doesn't know {quoted(unknown)}, so the validation leaves out "
                f"{counted(sum(unknown.values()), 'sample')}. Its classes are {quoted(model.classes, limit=12)}."
            )
            problems.append(Problem("unknown-classes", "warning", message, "If only the names differ, rename them."))
        if len(rows):
            patients, shares = pd.factorize(pd.Series(data.patients))[0], calls.iloc[:, 2:-1].to_numpy()
            samples, positive = tuple(labels.index), model.card.positive_class
            validation = Evaluation(model.classes, positive, samples, rows, actual[rows], patients[rows], shares[rows])
        return cls(model, calls, found, validation, tuple(problems))

    @property
    def calls_with_classes(self) -> pd.DataFrame:
        table = self.calls.copy()
        if self.validation:
            names = np.array(self.model.classes, dtype=object)[self.validation.actual]
            table.insert(1, "actual", pd.Series(names, self.validation.rows))
            verdicts = np.where(table["actual"] == table["predicted"], "yes", "no")
            is_judged = table["actual"].notna() & (table["predicted"] != NO_CALL)
            table.insert(3, "correct", pd.Series(verdicts).where(is_judged))
        return table
