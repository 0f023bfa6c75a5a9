"""AnnData's h5ad, through the optional anndata package."""

import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gems_app.arrays import Floats
from gems_app.data import limits
from gems_app.data.descriptions import describe
from gems_app.data.matrix import Column, LabelHints, Matrix, Parsed
from gems_app.data.names import ABOUT_SAMPLES, GENE_HEADINGS, SYMBOL_HEADINGS, heading
from gems_app.data.numbers import as_text
from gems_app.data.options import ReadOptions
from gems_app.data.orientation import GENE_ID, ask_orientation, share_in_labels, share_matching
from gems_app.data.source import open_bytes, parsing
from gems_app.problems import refusal

SIGNATURE = b"\x89HDF"
ABOUT_GENES = GENE_HEADINGS | SYMBOL_HEADINGS | {"features", "geneids", "highlyvariable", "dispersions", "ncells"}


def parse_h5ad(path: Path) -> Parsed:
    name = path.name
    try:
        import anndata
        import h5py
    except ImportError:
        message = f'"{name}" is an HDF5 file, such as h5ad, and the part of GEMS that reads those is not installed.'
        raise refusal("missing-extra", message, 'Install "gems-app[h5ad]", or save the table as CSV.') from None

    with open_bytes(path) as stream, parsing(name, "h5ad"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about old layouts and repeated names, which are checked later
        with h5py.File(stream) as content:
            if "obs" not in content or "var" not in content:
                message = f'"{name}" is an HDF5 file, but not an h5ad one.'
                raise refusal("unknown-format", message, "Save the table as h5ad or CSV.")
            if not all(shape := _shape(content.get("X"))):
                message = f'"{name}" holds no expression matrix: its X is empty.'
                raise refusal("no-matrix", message, "Put the values in X, and save it again.")
            limits.check_table(name, *shape)
        data = anndata.read_h5ad(stream)
        values = np.asarray(data.X.toarray() if hasattr(data.X, "toarray") else data.X, dtype=np.float64)
    return partial(_lay_out, name, values, data.obs, data.var)


def _shape(stored: Any) -> list[int]:
    """A sparse matrix is a group, with its shape as an attribute."""
    if stored is None:
        return [0, 0]
    shapes = (getattr(stored, "shape", None), stored.attrs.get("shape"), stored.attrs.get("h5sparse_shape"), (0, 0))
    return [int(size) for size in next(shape for shape in shapes if shape is not None)]


def _lay_out(
    name: str, values: Floats, obs: pd.DataFrame, var: pd.DataFrame, options: ReadOptions, hints: LabelHints
) -> Matrix:
    if options.samples_in is None and _likeness_to_samples(var, hints) > _likeness_to_samples(obs, hints):
        raise ask_orientation(
            f'"{name}" seems to have its genes in obs, where the samples belong.', _ids(obs), _ids(var)
        )
    is_turned = options.samples_in == "columns"
    samples, genes = (var, obs) if is_turned else (obs, var)
    return Matrix(
        np.ascontiguousarray(values.T if is_turned else values),
        _ids(samples),
        _ids(genes),
        _columns(samples),
        [f"An h5ad file: the values are those of X, and the samples are in {'var' if is_turned else 'obs'}."],
        describe(_ids(genes), _columns(genes)),
    )


def _likeness_to_samples(table: pd.DataFrame, hints: LabelHints) -> tuple[int, int, int]:
    headings = {heading(str(name)) for name in table.columns}
    ids = _ids(table)
    return (
        round(share_in_labels(ids, hints)),
        -share_matching(ids, GENE_ID),
        bool(headings & (ABOUT_SAMPLES - {"name", "id", "type"})) - bool(headings & ABOUT_GENES),
    )


def _ids(table: pd.DataFrame) -> list[str]:
    return list(map(str, table.index))


def _columns(table: pd.DataFrame) -> list[Column]:
    def text(cell: object) -> str:
        return as_text(cell) if isinstance(cell, float) else "" if cell is None or cell is pd.NA else str(cell)

    return [(str(name), list(map(text, column.tolist()))) for name, column in table.items()]
