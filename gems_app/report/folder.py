"""The folder of results."""

import json
from pathlib import Path

from gems_app.engine.plan_file import write_plan
from gems_app.engine.study import Study
from gems_app.files import make_writable_folder, replacing
from gems_app.report.figures import FIGURES, FORMATS, save_figure
from gems_app.report.tables import predictions_table, write_csv

SUMMARY, PREDICTIONS, MODEL, PLAN, FIGURE_FOLDER = (
    "summary.json",
    "predictions.csv",
    "model.gemsmodel",
    "plan.toml",
    "figures",
)


def in_the_way(folder: Path) -> list[str]:
    """What writing results into `folder` would replace."""
    return [name for name in (SUMMARY, PREDICTIONS, MODEL, PLAN, FIGURE_FOLDER) if (folder / name).exists()]


def write_results(study: Study, folder: Path) -> None:
    make_writable_folder(folder / FIGURE_FOLDER)
    with replacing(folder / SUMMARY) as temporary:
        temporary.write_text(json.dumps(study.summary(), indent=2) + "\n", encoding="ascii")
    write_csv(predictions_table(study), folder / PREDICTIONS)
    study.model.save(folder / MODEL)
    write_plan(study.plan, folder / PLAN)
    for name, draw in FIGURES.items():
        figure = draw(study)
        for suffix in FORMATS:
            save_figure(figure, folder / FIGURE_FOLDER / f"{name}.{suffix}")
