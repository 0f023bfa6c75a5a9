"""From a matrix file, and perhaps a file of labels, to a Dataset. Formats are told by content, not by name."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from gems_app.data import mat
from gems_app.data.cls import is_cls
from gems_app.data.dataset import Dataset
from gems_app.data.delimited import read_delimited
from gems_app.data.gct import is_gct, read_gct
from gems_app.data.labels import Joined, open_labels
from gems_app.data.matrix import Matrix
from gems_app.data.options import ClsOrder, DecimalMark, Orientation, ReadOptions
from gems_app.data.orientation import LabelHints
from gems_app.data.roles import annotation_table, find_column, obvious_class_column
from gems_app.data.text import TextFile, read_bytes
from gems_app.files import PathLike
from gems_app.problems import quoted, refusal
from gems_app.progress import StopFlag


def load(
    matrix: PathLike,
    labels: PathLike | None = None,
    *,
    class_column: str | None = None,
    group_column: str | None = None,
    batch_column: str | None = None,
    split_column: str | None = None,
    label_id_column: str | None = None,
    samples_in: Orientation | None = None,
    decimal: DecimalMark | None = None,
    cls_order: ClsOrder | None = None,
    leave_out_classes: Sequence[str] = (),
) -> Dataset:
    """Read an expression matrix, and the samples' classes if there are any. What isn't given is worked out."""
    options = {name: value for name, value in locals().items() if name != "matrix"}
    return read_dataset(Path(matrix), ReadOptions.checked(options), StopFlag())


def read_dataset(path: Path, options: ReadOptions, stop: StopFlag) -> Dataset:
    label_text = options.labels and TextFile.of(options.labels.name, read_bytes(options.labels))
    label_file = label_text and open_labels(label_text, options)
    matrix = _read_matrix(path, options, label_file.hints() if label_file else LabelHints(), stop)
    if not label_file:
        matrix = matrix.with_repeated_ids_as_classes()
    joined = label_file.join(matrix) if label_file else Joined([], [])

    annotations = annotation_table([*joined.columns, *matrix.annotations], matrix.samples)
    roles = {
        role: find_column(getattr(options, role), role, annotations)
        for role in ("class_column", "group_column", "batch_column", "split_column")
    }
    reading = [*matrix.reading, *joined.reading]
    if roles["class_column"] is None:
        # Someone who gives a file of labels means the class to come from it.
        offered = annotations.iloc[:, : len(joined.columns)] if label_file else annotations
        roles["class_column"] = obvious_class_column(offered.loc[:, ~offered.columns.isin(roles.values())])
    if class_column := roles["class_column"]:
        reading.append(f'Classes are taken from "{class_column}".')
        if unknown := set(options.leave_out_classes) - set(annotations[class_column]):
            raise refusal("unknown-class", f"There is no class {quoted(sorted(unknown))} to leave out.")

    return Dataset(
        pd.DataFrame(matrix.values, annotations.index, pd.Index(matrix.genes, name="gene"), copy=False),
        annotations,
        **roles,
        left_out_classes=options.leave_out_classes,
        reading=tuple(reading),
        problems=(*matrix.problems, *(label_text.problems if label_text else ()), *joined.problems),
        orientation_is_a_guess=matrix.orientation_is_a_guess,
    )


def _read_matrix(path: Path, options: ReadOptions, hints: LabelHints, stop: StopFlag) -> Matrix:
    content = read_bytes(path)
    if content.startswith(mat.SIGNATURE):
        return mat.read_mat(path.name, content)
    file = TextFile.of(path.name, content)
    del content  # as large as the matrix
    if is_cls(file):
        message = f'"{path.name}" is a CLS file: it holds labels, not expression values.'
        raise refusal("no-matrix", message, "Give it as the labels, beside the matrix that it belongs to.")
    matrix = read_gct(file, options, stop) if is_gct(file) else read_delimited(file, options, hints, stop)
    return replace(matrix, problems=file.problems)
