"""The folder of results."""

import json
from itertools import chain
from pathlib import Path

from gems_app.engine.plan_file import write_plan
from gems_app.engine.study import Study
from gems_app.files import make_writable_folder, replacing
from gems_app.report.comparison import CALLS, calls_table
from gems_app.report.exhibits import SECTIONS, FigureExhibit
from gems_app.report.figures import FORMATS, save_figure
from gems_app.report.tables import predictions_table, write_csv

SUMMARY = "summary.json"
PREDICTIONS = "predictions.csv"
MODEL = "model.gemsmodel"
PLAN = "plan.toml"
FIGURE_FOLDER = "figures"
TABLE_FOLDER = "tables"


def in_the_way(folder: Path) -> list[str]:
    """What writing results into `folder` would replace."""
    names = (SUMMARY, PREDICTIONS, CALLS, MODEL, PLAN, FIGURE_FOLDER, TABLE_FOLDER)
    return [name for name in names if (folder / name).exists()]


def write_results(study: Study, folder: Path) -> None:
    make_writable_folder(folder / FIGURE_FOLDER)
    make_writable_folder(folder / TABLE_FOLDER)
    with replacing(folder / SUMMARY) as temporary:
        temporary.write_text(json.dumps(study.summary(), indent=2) + "\n", encoding="ascii")
    write_csv(predictions_table(study), folder / PREDICTIONS)
    write_csv(calls_table(study), folder / CALLS)
    study.model.save(folder / MODEL)
    write_plan(study.plan, folder / PLAN)
    for exhibit in chain(*SECTIONS.values()):
        if isinstance(exhibit, FigureExhibit):
            paths = [folder / FIGURE_FOLDER / f"{exhibit.stem}.{suffix}" for suffix in FORMATS]
        else:
            paths = [folder / TABLE_FOLDER / f"{exhibit.stem}.csv"]
        if not exhibit.applies(study):
            for path in paths:  # an earlier run's would pass for this one's
                path.unlink(missing_ok=True)
        elif isinstance(exhibit, FigureExhibit):
            figure = exhibit.make(study)
            for path in paths:
                save_figure(figure, path)
        else:
            write_csv(exhibit.make(study), *paths)
