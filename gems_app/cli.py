"""The command line. Each command imports what it needs, so that help and the window come up at once."""

import io
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import App, CycloptsError, Parameter

from gems_app.problems import GemsError, Problem, refusal

if TYPE_CHECKING:
    from gems_app.data.dataset import Dataset
    from gems_app.engine.plan import Plan
    from gems_app.engine.study import Study

REFUSED, INTERRUPTED = 2, 130
FLAGS = {"rename_classes": "rename", "leave_out_classes": "leave-out", "leave_out_samples": "leave-out-sample"}

app = App(
    name="gems",
    help="Build and validate diagnostic models from gene expression data. Without a command, the wizard opens.",
    version=lambda: version("gems-app"),
    default_parameter=Parameter(negative=(), show_default=False),
    result_action="return_value",
    exit_on_error=False,
)


_Names = Annotated[tuple[str, ...], Parameter(allow_leading_hyphen=True)]


@Parameter(name="*", group="Data options")
@dataclass(frozen=True, kw_only=True)
class DataOptions:
    labels: Path | None = None
    """A table, CLS file or GEO series matrix that gives each sample's class."""
    descriptions: Path | None = None
    """A table of gene ids with their symbols or descriptions."""
    class_column: Annotated[str | None, Parameter(name="--class")] = None
    """The column that holds the class."""
    group_column: Annotated[str | None, Parameter(name="--group")] = None
    """The column that names the patient. One patient's samples are held out together."""
    batch_column: Annotated[str | None, Parameter(name="--batch")] = None
    """The column that names the site or batch, for the batch design."""
    split_column: Annotated[str | None, Parameter(name="--split")] = None
    """The column that says train or test, for the holdout design."""
    rename_classes: Annotated[tuple[tuple[str, str], ...], Parameter(name="--rename", allow_leading_hyphen=True)] = ()
    """A class and its new name. Classes with one name are merged. May be given several times."""
    leave_out_classes: Annotated[_Names, Parameter(name="--leave-out")] = ()
    """A class to leave out. May be given several times."""
    leave_out_samples: Annotated[_Names, Parameter(name="--leave-out-sample")] = ()
    """A sample to leave out. May be given several times."""
    positive_class: Annotated[str | None, Parameter(name="--positive", allow_leading_hyphen=True)] = None
    """The class that counts as a positive finding."""
    sheet: str | None = None
    """The sheet of a workbook that holds the matrix."""
    header_line: int | None = None
    """The line of the matrix that holds its header, or 0 if there is none."""
    decimal: Literal["point", "comma"] | None = None
    """The matrix's decimal mark."""
    samples_in: Literal["rows", "columns"] | None = None
    """Where the samples are in the matrix."""
    id_column: Annotated[str | None, Parameter(name="--id")] = None
    """The heading or number of the matrix's column that names its rows."""
    set_aside: _Names = ()
    """A row or column of the matrix that holds no expression. May be given several times."""
    keep: _Names = ()
    """A row or column that holds expression, though GEMS set it aside. May be given several times."""
    label_sheet: str | None = None
    """The sheet that holds the labels. Without --labels, it is in the matrix's workbook."""
    label_id_column: Annotated[str | None, Parameter(name="--label-id")] = None
    """The column of the labels that holds the samples' ids."""
    cls_order: Literal["number", "appearance"] | None = None
    """Whether a CLS file's labels take the class names by their number or in order of appearance."""

    def load(self, matrix: Path, default_labels: Path | None = None) -> "Dataset":
        from gems_app.data.load import load

        return load(matrix, **asdict(replace(self, labels=self.labels or default_labels)))


@Parameter(name="*", group="Plan options (see: gems methods)")
@dataclass(frozen=True, kw_only=True)
class PlanOptions:
    preset: str | None = None
    """The plan to start from. The default is recommended."""
    plan: Path | None = None
    """A plan.toml to start from, in place of a preset."""
    classifiers: str | None = None
    """Classifiers to choose among, such as svm-ovr,knn."""
    rankers: str | None = None
    """Ways of ranking genes, such as bw."""
    genes: str | None = None
    """Numbers of genes to choose among, such as 25,50,all."""
    design: str | None = None
    """The cross-validation design."""
    outer_folds: int | None = None
    """How many folds estimate the performance."""
    inner_folds: int | None = None
    """How many folds make the choices."""
    repeats: int | None = None
    """How many times the whole design is repeated, on new folds."""
    seed: int | None = None
    """The seed from which the folds are drawn."""
    criterion: str | None = None
    """What the inner loop optimises: accuracy, balanced-accuracy, rci or auc."""
    keep_genes: Path | None = None
    """A file that lists the only genes to use."""
    exclude_genes: Path | None = None
    """A file that lists genes never to use."""

    def build(self) -> "Plan":
        from gems_app.engine.gene_lists import read_gene_list
        from gems_app.engine.plan_file import DEFAULT_PRESET, preset, read_plan
        from gems_app.values import words

        if self.preset and self.plan:
            raise refusal("invalid-setting", "Give either --preset or --plan, not both.")
        changes: dict[str, Any] = {name: value for name, value in asdict(self).items() if value is not None}
        for name in changes.keys() & {"classifiers", "rankers", "genes"}:
            changes[name] = words(changes[name])
        for name in changes.keys() & {"keep_genes", "exclude_genes"}:
            changes[name] = read_gene_list(changes[name])
        name, path = changes.pop("preset", DEFAULT_PRESET), changes.pop("plan", None)
        return (read_plan(path) if path else preset(name)).changed(**changes)


@Parameter(name="*", group="Preprocessing options (with a,b each is tried)")
@dataclass(frozen=True, kw_only=True)
class StepOptions:
    floor: str | None = None
    """Lower values are raised to this."""
    ceiling: str | None = None
    """Higher values are cut to this."""
    transform: str | None = None
    """none, log2 (of 1 + value), log (natural, after a floor) or log-cpm."""
    normalisation: str | None = None
    """Of each sample: none, centre, standardise, rank or quantile."""
    imputation: str | None = None
    """mean, median or correlated."""
    drop_least_expressed: str | None = None
    """The percentage of genes to drop, lowest mean first."""
    drop_least_variable: str | None = None
    """The percentage of genes to drop, lowest variance first."""
    scaling: str | None = None
    """Of each gene: min-max, standard or none."""

    def applied_to(self, plan: "Plan") -> "Plan":
        from gems_app.values import words

        return plan.with_steps(**{name: words(text.lower()) for name, text in asdict(self).items() if text is not None})


NO_DATA_OPTIONS, NO_PLAN_OPTIONS, NO_STEP_OPTIONS = DataOptions(), PlanOptions(), StepOptions()


@app.default
def wizard() -> int:
    from gems_app.gui.launch import main

    return main()


@app.command
def inspect(
    matrix: Path,
    /,
    *,
    data: DataOptions = NO_DATA_OPTIONS,
    as_json: Annotated[bool, Parameter(name="--json")] = False,
) -> None:
    """Say how a matrix is read, and what is wrong with it.

    Args:
        matrix: The expression values, in any format that GEMS reads.
        as_json: Print samples, genes, classes and problems as JSON.
    """
    from gems_app.data.overview import Overview

    dataset = data.load(matrix)
    overview = Overview.of(dataset)
    if as_json:
        print(json.dumps(overview.summary(), indent=2))
        return
    from gems_app.report.sentences import describe_data, describe_values

    print(describe_data(overview))
    _print_fields(overview.classes)
    print("", *dataset.reading, describe_values(dataset), *map(_explained, overview.problems), sep="\n")
    unlabelled = dataset.unlabelled_samples
    for title, ids in (("Samples with no class", unlabelled), ("Labels with no sample", dataset.unmatched_labels)):
        if ids:
            print(f"\n{title}: {', '.join(ids)}")


@app.command
def run(
    matrix: Path | None = None,
    /,
    *,
    out: Path,
    example: bool = False,
    workers: int | None = None,
    data: DataOptions = NO_DATA_OPTIONS,
    plan: PlanOptions = NO_PLAN_OPTIONS,
    steps: StepOptions = NO_STEP_OPTIONS,
) -> None:
    """Run nested cross-validation, and write the results and the final model.

    Args:
        matrix: The expression values, in any format that GEMS reads.
        out: The folder for the results. Earlier results in it are replaced.
        example: Use the leukaemia example in place of a matrix.
        workers: How many threads to use. The default is one for each processor, up to 8.
    """
    if example == (matrix is not None):
        raise refusal("invalid-setting", "Give either a matrix or --example.")
    from gems_app.data.example import LABELS, MATRIX
    from gems_app.files import make_writable_folder
    from gems_app.report import sentences
    from gems_app.report.folder import write_results
    from gems_app.report.tables import performance_table

    chosen_plan = steps.applied_to(plan.build())
    dataset = data.load(matrix) if matrix else data.load(MATRIX, LABELS)
    make_writable_folder(out)
    study = _run_showing_progress(dataset, chosen_plan, workers)
    write_results(study, out)

    print(sentences.describe_data(study.overview), *dataset.reading, sep="\n  ")
    print("", performance_table(study).to_string(index=False, float_format="%.3f"), sep="\n")
    print("", sentences.headline(study), "", "The final model:", sep="\n")
    _print_fields(sentences.describe_model(study.model))
    print(sentences.privacy(study.model), f"\nThe results are in {out}", sep="\n")
    _print_problems(study.overview.problems)


@app.command
def predict(model: Path, matrix: Path, /, *, out: Path, data: DataOptions = NO_DATA_OPTIONS) -> None:
    """Apply a saved model to new samples.

    Args:
        model: A .gemsmodel file.
        matrix: The new samples, measured and normalised as the training samples were.
        out: The CSV file for the calls.
    """
    from gems_app.model.model import load_model
    from gems_app.report.sentences import describe_calls
    from gems_app.report.tables import write_csv

    if out.resolve() in {path.resolve() for path in (model, matrix, data.labels, data.descriptions) if path}:
        raise refusal("invalid-setting", f'"{out}" is one of the input files.', "Give --out another name.")
    predictor, dataset = load_model(model), data.load(matrix)
    predictions = predictor.predict(dataset)
    write_csv(predictions, out)
    print(describe_calls(predictions, dataset), *dataset.reading, sep="\n  ")
    print(f"The calls are in {out}")


@app.command
def compare(folders: list[Path], /, *, out: Path | None = None) -> None:
    """Test the best classifier against each other one, across the results of one or more data sets.

    Args:
        folders: Folders that `gems run` wrote, one for each data set.
        out: A CSV file for the table.
    """
    from gems_app.report.comparison import comparison_table, read_calls
    from gems_app.report.tables import write_csv

    table = comparison_table(read_calls(folders))
    if out:
        write_csv(table, out)
    print(table.to_string(index=False, float_format="%.4f", na_rep="best"))


@app.command
def methods() -> None:
    """List the presets, classifiers and rankers with their default grids, designs and criteria."""
    from gems_app.engine.criteria import CRITERIA
    from gems_app.engine.designs import DESIGNS
    from gems_app.engine.plan_file import PRESETS
    from gems_app.methods.registry import CLASSIFIERS, RANKERS

    print("Presets")
    _print_fields(PRESETS)
    for title, registry in (("Classifiers", CLASSIFIERS), ("Rankers", RANKERS)):
        print(f"\n{title}")
        for name, method in registry.items():
            _print_fields({name: method.summary})
            for key, field in method.grid_type.model_fields.items():
                print(f"      {key} = {json.dumps(field.default)}  # {field.description}")
    print("\nDesigns")
    _print_fields({name: design.summary for name, design in DESIGNS.items()})
    print("\nCriteria")
    _print_fields({name: criterion.summary for name, criterion in CRITERIA.items()})


def _run_showing_progress(dataset: "Dataset", plan: "Plan", workers: int | None) -> "Study":
    from rich.console import Console
    from rich.progress import Progress as Bar

    from gems_app.engine.run import run
    from gems_app.progress import Monitor

    with Bar(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("", total=1)
        monitor = Monitor(lambda progress: bar.update(task, description=progress.stage, completed=progress.fraction))
        return run(dataset, plan, workers, monitor=monitor)


def _print_fields(fields: Mapping[str, object]) -> None:
    for name, value in fields.items():
        print(f"  {name}: {value}")


def _print_problems(problems: Iterable[Problem]) -> None:
    sys.stdout.flush()
    for problem in problems:
        print(_explained(problem), file=sys.stderr)


def _explained(problem: Problem) -> str:
    lines = [f"{problem.severity.capitalize()}: {problem}"]
    for answer in problem.answers:
        flag = FLAGS.get(answer.option) or answer.option.removesuffix("_column").replace("_", "-")
        values = [answer.value] if isinstance(answer.value, str) else answer.value
        texts = (value if isinstance(value, str) else '" "'.join(value) for value in values)
        lines.append(f"  {answer.text}: " + " ".join(f'--{flag} "{text}"' for text in texts))
    return "\n".join(lines)


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a name that the terminal can't show is no reason to fail
            stream.reconfigure(errors="backslashreplace")
    try:
        status: int | None = app(arguments)
    except CycloptsError:  # already printed
        return REFUSED
    except GemsError as error:
        _print_problems([error.problem])
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    return status or 0
