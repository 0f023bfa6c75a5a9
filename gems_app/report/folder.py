"""The folders of results: a study's, and an external validation's."""

import json
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from gems_app.engine.plan_file import write_plan
from gems_app.engine.study import Study
from gems_app.engine.study_file import save_study
from gems_app.files import make_writable_folder, write_text
from gems_app.report.comparison import CALLS, calls_table
from gems_app.report.exhibits import BY_CLASS, SECTIONS, Exhibit, FigureExhibit, Subject
from gems_app.report.html import write_report
from gems_app.report.saving import FORMATS, save_figure, write_csv
from gems_app.report.tables import predictions_table
from gems_app.stats.evaluation import Evaluation

SUMMARY = "summary.json"
PREDICTIONS = "predictions.csv"
MODEL = "model.gemsmodel"
STUDY = "study.gemsstudy"
PLAN = "plan.toml"
REPORT = "report.html"
FIGURE_FOLDER = "figures"
TABLE_FOLDER = "tables"


def in_the_way(folder: Path) -> list[str]:
    """What writing results into `folder` would replace."""
    names = (SUMMARY, PREDICTIONS, CALLS, MODEL, STUDY, PLAN, REPORT, FIGURE_FOLDER, TABLE_FOLDER)
    return [name for name in names if (folder / name).exists()]


def write_results(study: Study, folder: Path) -> None:
    make_writable_folder(folder)
    save_study(study, folder / STUDY)  # first, because all the rest can be made from it
    write_text(folder / SUMMARY, json.dumps(study.summary(), indent=2) + "\n")
    write_csv(predictions_table(study), folder / PREDICTIONS)
    write_csv(calls_table(study), folder / CALLS)
    study.model.save(folder / MODEL)
    write_plan(study.plan, folder / PLAN)
    _write_exhibits(chain(*SECTIONS.values()), study, folder)
    write_report(study, folder / REPORT, {path.stem: path.read_bytes() for path in folder.glob("figures/*.svg")})


def write_validation(result: Evaluation, folder: Path) -> None:
    _write_exhibits(BY_CLASS, result, folder)
    write_text(folder / SUMMARY, json.dumps({"samples": len(result.rows), **result.summary()}, indent=2) + "\n")


def _write_exhibits(exhibits: Iterable[Exhibit[Subject, Any]], subject: Subject, folder: Path) -> None:
    make_writable_folder(folder / FIGURE_FOLDER)
    make_writable_folder(folder / TABLE_FOLDER)
    for exhibit in exhibits:
        if isinstance(exhibit, FigureExhibit):
            paths = [folder / FIGURE_FOLDER / f"{exhibit.stem}.{suffix}" for suffix in FORMATS]
        else:
            paths = [folder / TABLE_FOLDER / f"{exhibit.stem}.csv"]
        if not exhibit.applies(subject):
            for path in paths:  # an earlier run's would pass for this one's
                path.unlink(missing_ok=True)
        elif isinstance(exhibit, FigureExhibit):
            figure = exhibit.make(subject)
            for path in paths:
                save_figure(figure, path)
        else:
            write_csv(exhibit.make(subject), *paths)
