"""One-versus-rest SVM: a binary machine for each class, and the most confident one makes the call."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from gems_app.arrays import Floats, NamedArrays
from gems_app.methods.classifier import ArrayLayout, Classifier, Fit, Training
from gems_app.methods.geometry import View
from gems_app.methods.smo import solve_paths
from gems_app.methods.svm_grid import SvmGrid, SvmSetting, cost_paths


class SvmOneVersusRest(Classifier[SvmGrid, SvmSetting]):
    name = "svm-ovr"
    title = "SVM, one versus rest"
    summary = "Draws the widest possible boundary between each class and all the others. Usually the best."
    grid_type = SvmGrid
    setting_type = SvmSetting
    layout: ClassVar[Mapping[str, ArrayLayout]] = {
        "coefficients": ArrayLayout(("settings", "samples", "classes")),
        "offsets": ArrayLayout(("settings", "classes")),
        "typical_squared_distance": ArrayLayout(()),
    }

    def settings(self, grid: SvmGrid, n_training: int) -> list[SvmSetting]:
        return grid.settings()

    def fit(self, training: Training, settings: Sequence[SvmSetting]) -> Fit:
        view, labels = training.view, training.labels
        # Of two classes, the second machine is the first with its sign turned.
        n_machines = 1 if training.n_classes == 2 else training.n_classes
        targets = np.where(labels == np.arange(n_machines)[:, None], 1.0, -1.0)
        costs = np.array([setting.cost for setting in settings])
        distance = view.typical_squared_distance if any(setting.width for setting in settings) else 1.0

        coefficients = np.empty((len(settings), len(labels), training.n_classes))
        offsets = np.empty((len(settings), training.n_classes))
        unconverged = 0
        for path in cost_paths(settings):
            kernel = view.kernel(settings[path.start].kernel(distance))
            coefficients[path], offsets[path], short = solve_paths(kernel, targets, costs[path], training.stop.cell)
            training.stop.check()
            unconverged += short
        if n_machines == 1:
            coefficients[..., 1] *= -1
            offsets[..., 1] *= -1
        arrays = {
            "coefficients": coefficients,
            "offsets": offsets,
            "typical_squared_distance": np.array(distance),
        }
        return Fit(arrays, unconverged)

    def score(self, arrays: NamedArrays, settings: Sequence[SvmSetting], view: View, n_classes: int) -> Floats:
        distance = float(arrays["typical_squared_distance"])
        scores = np.empty((len(settings), len(view.products), n_classes))
        for path in cost_paths(settings):
            scores[path] = view.kernel(settings[path.start].kernel(distance)) @ arrays["coefficients"][path]
        scores += arrays["offsets"][:, None, :]
        return scores

    def linear_form(self, arrays: NamedArrays, setting: SvmSetting) -> tuple[Floats, Floats] | None:
        return (arrays["coefficients"][0], arrays["offsets"][0]) if setting.degree == 1 else None
