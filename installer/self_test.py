"""`gems self-test`: use each part that freezing or trimming could have broken. It writes only to a temporary folder."""

import csv
import io
import json
import os
import pkgutil
import sys
import time
import traceback
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import gems_app
from gems_app import cli
from gems_app.resources import resource

NOT_IMPORTED = {"gems_app.__main__", "gems_app.engine.cluster"}  # one runs GEMS, and the other needs Dask
SIGNATURES = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}
LEAST_ACCURACY = 0.7  # above what guessing the largest class gives
WINDOW_SECONDS = 120


def run_the_example(folder: Path) -> str:
    _gems("run", "--example", "--out", folder)
    accuracy = json.loads((folder / "summary.json").read_bytes())["accuracy"]
    _expect(accuracy >= LEAST_ACCURACY, f"The accuracy is only {accuracy:.1%}.")
    _expect(b"<html" in (folder / "report.html").read_bytes(), "The report is not a web page.")
    _expect(gems_app.load_study(folder / "study.gemsstudy").summary()["accuracy"] == accuracy, "The study changed.")
    return f"accuracy {accuracy:.1%}"


def export_figures(folder: Path) -> str:
    """The example's run has written them."""
    stems = {path.with_suffix("") for path in (folder / "figures").iterdir()}
    _expect(bool(stems), "There are no figures.")
    for stem in stems:
        for suffix, signature in SIGNATURES.items():
            _expect(Path(f"{stem}.{suffix}").read_bytes().startswith(signature), f"{stem.name}.{suffix} is damaged.")
    return f"{len(stems)} as {', '.join(SIGNATURES)}"


def apply_the_saved_model(folder: Path) -> str:
    _gems("predict", folder / "model.gemsmodel", resource("example/new-patients.tsv.gz"), "--out", folder / "new.csv")
    _, *actual = csv.reader(resource("example/new-patients.labels.tsv").read_text().splitlines(), delimiter="\t")
    calls = {row["sample"]: row["predicted"] for row in csv.DictReader((folder / "new.csv").read_text().splitlines())}
    right = sum(calls[sample] == label for sample, label in actual)
    _expect(right >= LEAST_ACCURACY * len(actual), f"Only {right} of {len(actual)} calls are right.")
    return f"{right} of {len(actual)} new patients right"


def read_binary_formats(folder: Path) -> str:
    import anndata
    import numpy as np
    import scipy.io

    values = np.random.default_rng(0).normal(size=(12, 30))
    anndata.AnnData(values).write_h5ad(folder / "matrix.h5ad", compression="gzip")
    scipy.io.savemat(folder / "matrix.mat", {"X": values})
    for name in ("matrix.h5ad", "matrix.mat"):
        _expect(np.array_equal(gems_app.load(folder / name).expression, values), f"{name} was misread.")
    return "h5ad, mat"


def fit_every_method(folder: Path) -> str:
    """numba imports much of itself only when it compiles, so a solver can fail though its module loads."""
    import numpy as np

    from gems_app.methods.registry import CLASSIFIERS, RANKERS

    classes = np.arange(16) % 2  # two, because some methods take no more
    values = np.random.default_rng(0).normal(size=(len(classes), 8)) + 3 * classes[:, None]
    changes = {"classifiers": list(CLASSIFIERS), "rankers": list(RANKERS), "genes": [4], "outer_folds": 2}
    accuracy = gems_app.GemsClassifier("quick", changes).fit(values, classes).score(values, classes)
    _expect(accuracy >= LEAST_ACCURACY, f"The accuracy is only {accuracy:.1%}.")
    return f"{len(CLASSIFIERS)} classifiers, {len(RANKERS)} rankers"


def import_every_module(folder: Path) -> str:
    names = {module.name for module in pkgutil.walk_packages(gems_app.__path__, "gems_app.")} - NOT_IMPORTED
    for name in sorted(names):
        import_module(name)
    return f"{len(names)} modules"


def open_the_window(folder: Path) -> str:
    from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
    from matplotlib.figure import Figure
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtWidgets import QApplication

    from gems_app.gui.theme import apply_theme
    from gems_app.gui.window import Window

    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication(sys.argv[:1])
    faults: list[BaseException] = []
    sys.excepthook = lambda kind, error, trace: faults.append(error)  # Qt sends a slot's exception here, and goes on
    apply_theme(application)
    window = Window()
    window.show()
    loop, deadline = QEventLoop(), time.monotonic() + WINDOW_SECONDS
    while not (faults or (window.wizard and window.windowHandle().isExposed())) and time.monotonic() < deadline:
        QTimer.singleShot(100, loop.quit)
        loop.exec()
    is_loaded, is_on_screen = bool(window.wizard), window.windowHandle().isExposed()
    FigureCanvasQTAgg(Figure()).grab()
    while not window.close():  # it waits for its threads
        application.processEvents()
    if faults:
        raise faults[0]
    _expect(is_loaded, "The wizard did not finish loading.")
    _expect(is_on_screen, "The window did not appear.")
    _expect(not application.windowIcon().pixmap(32).isNull(), "Qt can't draw SVG icons.")
    return f"on {application.platformName()}"


CHECKS = (
    run_the_example,
    export_figures,
    apply_the_saved_model,
    read_binary_formats,
    fit_every_method,
    import_every_module,
    open_the_window,
)


def main() -> int:
    failures = 0
    with TemporaryDirectory() as folder:
        for check in CHECKS:
            title, start = check.__name__.replace("_", " ").capitalize(), time.monotonic()
            try:
                print(f"ok      {title}: {check(Path(folder))} ({time.monotonic() - start:.0f} s)", flush=True)
            except Exception:
                failures += 1
                print(f"FAILED  {title}\n{traceback.format_exc()}", flush=True)
    print(f"{failures} of {len(CHECKS)} checks failed." if failures else "All checks passed.")
    return 1 if failures else 0


def _gems(*arguments: str | Path) -> None:
    output = io.StringIO()
    with redirect_stdout(output), redirect_stderr(output):
        status = cli.main(list(map(str, arguments)))
    _expect(status == 0, output.getvalue())


def _expect(condition: bool, otherwise: str) -> None:
    if not condition:
        raise AssertionError(otherwise)
