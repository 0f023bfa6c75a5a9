"""Reading and writing files, with the system's failures put in a user's words."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from charset_normalizer import from_bytes

from gems_app.problems import refusal

PathLike: TypeAlias = str | os.PathLike[str]

# What spreadsheets and R write. Left open, the choice falls on unrelated code pages for nearly-ASCII text.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gb18030"]


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f'"{path}" can\'t be read: {error.strerror or error}.'
        raise refusal("unreadable-file", message, "Check the name and the folder.") from None


def decode(content: bytes, name: str) -> str:
    match = from_bytes(content, cp_isolation=ENCODINGS, threshold=1).best()
    if match is None or "\0" in (text := str(match)):
        raise refusal("not-text", f'"{name}" is not a text file.', "Save it as CSV or tab-delimited text.")
    return text


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f'"{path}" can\'t be written: {error.strerror or error}.'
        raise refusal("unwritable", message, "Choose another place.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name that becomes `path` on success, so that a failure leaves the old file whole."""
    with _writing(path):
        temporary = path.parent / f".gems-{uuid.uuid4().hex}.part"
        try:
            yield temporary
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


def make_writable_folder(folder: Path) -> None:
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
