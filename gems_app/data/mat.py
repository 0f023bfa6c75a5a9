"""The MATLAB layout of the original GEMS: one matrix called `data`, samples in rows, the class code first."""

import io

import numpy as np
from scipy.io import loadmat

from gems_app.data.matrix import Matrix
from gems_app.data.names import numbered_genes
from gems_app.problems import quoted, refusal

SIGNATURE = b"MATLAB "
LAYOUT = 'GEMS expects a matrix called "data", with a row for each sample and the class code in its first column.'


def read_mat(name: str, content: bytes) -> Matrix:
    try:
        variables = loadmat(io.BytesIO(content))  # type: ignore[arg-type]  # the stubs forget open files
    except NotImplementedError:
        message = f"No expression matrix was found in \"{name}\": GEMS can't read MATLAB's 7.3 format."
        raise refusal("unknown-format", message, "Save it from MATLAB with the option -v7.") from None
    except Exception as error:  # on damaged input scipy raises errors of every kind
        raise refusal("damaged-file", f'"{name}" is a damaged MATLAB file.', "Get a fresh copy.") from error

    data = variables.get("data")
    if not isinstance(data, np.ndarray) or data.dtype.kind not in "biuf" or data.ndim != 2 or not data[:, 1:].size:
        found = [variable for variable in variables if not variable.startswith("__")]
        raise refusal(
            "no-matrix",
            f'No expression matrix was found in "{name}". It holds {quoted(found) or "nothing"}.',
            LAYOUT,
        )
    codes = data[:, 0].astype(np.float64)
    if not all(code.is_integer() or np.isnan(code) for code in codes):
        raise refusal("no-matrix", f'The first column of "data" in "{name}" holds fractions, not class codes.', LAYOUT)
    return Matrix(
        np.ascontiguousarray(data[:, 1:], dtype=np.float64),
        None,
        numbered_genes(data.shape[1] - 1),
        [("class", ["" if np.isnan(code) else str(int(code)) for code in codes])],
        ["A MATLAB file: samples are in rows, with the class code first. Samples and genes are numbered."],
    )
