"""MATLAB files: the original GEMS's `data` with the class code first, or a matrix `X` with its classes `Y`."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat, whosmat

from gems_app.arrays import Floats
from gems_app.data import limits
from gems_app.data.matrix import LabelHints, Matrix, Parsed
from gems_app.data.names import numbered_genes
from gems_app.data.numbers import as_text
from gems_app.data.options import ReadOptions
from gems_app.data.source import open_bytes, parsing
from gems_app.problems import quoted, refusal

SIGNATURE = b"MATLAB "
LAYOUT = (
    'GEMS expects a matrix called "data", with a row for each sample and the class code in its first column, '
    'or a matrix "X" with the classes in "Y".'
)


def parse_mat(path: Path) -> Parsed:
    name = path.name
    with open_bytes(path) as stream, parsing(name, "MATLAB"):
        try:
            shapes = {variable: shape for variable, shape, _ in whosmat(stream)}  # type: ignore[arg-type]
        except NotImplementedError:
            message = f"No expression matrix was found in \"{name}\": GEMS can't read MATLAB's 7.3 format."
            raise refusal("unknown-format", message, "Save it from MATLAB with the option -v7.") from None
        wanted = [
            variable for variable in shapes if variable.lower() in ("data", "x", "y") and len(shapes[variable]) < 3
        ]
        for variable in wanted:
            limits.check_table(name, shapes[variable][0], shapes[variable][-1])
        stream.seek(0)
        loaded = loadmat(stream, variable_names=wanted)  # type: ignore[arg-type]  # stubs forget open files
        variables = {variable.lower(): loaded[variable] for variable in wanted}
        data, values, classes = _numbers(variables.get("data")), _numbers(variables.get("x")), variables.get("y")

    if values is not None or (data is not None and classes is not None):
        labels = None if classes is None else _labels(name, classes)
        return partial(_lay_out, name, data if values is None else values, labels)  # type: ignore[arg-type]
    if data is None or data.shape[1] < 2:
        message = f'No expression matrix was found in "{name}". It holds {quoted(shapes) or "nothing"}.'
        raise refusal("no-matrix", message, LAYOUT)
    return partial(_lay_out_with_codes, name, data)


def _numbers(variable: Any) -> Floats | None:
    array = variable.toarray() if hasattr(variable, "toarray") else variable
    is_matrix = isinstance(array, np.ndarray) and array.dtype.kind in "biuf" and array.ndim == 2 and array.size
    return np.asarray(array, dtype=np.float64) if is_matrix else None


def _labels(name: str, classes: Any) -> list[str]:
    """From a vector of numbers, a matrix of characters or a cell array."""
    if not isinstance(classes, np.ndarray) or classes.size != max(classes.shape, default=0):
        raise refusal("no-matrix", f'"Y" in "{name}" is not a list of classes.', LAYOUT)
    cells = (np.ravel(cell) for cell in classes.ravel())
    return ["" if not len(cell) else as_text(cell[0]) if cell.dtype.kind in "biuf" else str(cell[0]) for cell in cells]


def _lay_out_with_codes(name: str, data: Floats, options: ReadOptions, hints: LabelHints) -> Matrix:
    where = options.samples_in or "rows"
    table = data if where == "rows" else data.T
    if not all(code.is_integer() or np.isnan(code) for code in table[:, 0]):
        raise refusal("no-matrix", f'The first column of "data" in "{name}" holds fractions, not class codes.', LAYOUT)
    return _numbered(
        table[:, 1:], list(map(as_text, table[:, 0])), f"samples are in {where}, with the class code first"
    )


def _lay_out(name: str, values: Floats, labels: list[str] | None, options: ReadOptions, hints: LabelHints) -> Matrix:
    counts = hints.counts if labels is None else [len(labels)]
    is_turned = values.shape[0] not in counts and values.shape[1] in counts
    where = options.samples_in or ("columns" if is_turned else "rows")
    table = values if where == "rows" else values.T
    if labels is not None and len(labels) != len(table):
        message = f'In "{name}", "Y" has {len(labels):,} classes, but the matrix has {len(table):,} {where}.'
        raise refusal("label-count", message, LAYOUT)
    return _numbered(table, labels, f"samples are in {where}")


def _numbered(values: Floats, labels: list[str] | None, layout: str) -> Matrix:
    return Matrix(
        np.ascontiguousarray(values),
        None,
        numbered_genes(values.shape[1]),
        [] if labels is None else [("class", labels)],
        [f"A MATLAB file: {layout}. Samples and genes are numbered."],
    )
