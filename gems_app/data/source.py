"""A user's file as a stream of bytes, unpacked if it is gzipped."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple, cast

import numpy as np

from gems_app.data import limits
from gems_app.files import reading
from gems_app.problems import GemsError, refusal
from gems_app.progress import StopFlag

GZIP_SIGNATURE = b"\x1f\x8b"
BLOCK_BYTES = 1 << 18
SIGNATURE_BYTES = 512  # a tar archive names itself late


def damaged(name: str, kind: str) -> GemsError:
    return refusal("damaged-file", f'"{name}" is a damaged or incomplete {kind} file.', "Download or copy it again.")


@contextmanager
def parsing(name: str, kind: str) -> Iterator[None]:
    """Around a library's reader. On damaged input they raise errors of every kind, Rust's panics included."""
    try:
        yield
    except (GemsError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:
        raise damaged(name, kind) from error


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    with reading(path), path.open("rb") as stream:
        if not stream.seekable():
            raise refusal("unreadable-file", f'"{path}" is a pipe, not a file.', "Save its content in a file.")
        limits.check_bytes(path.name, path.stat().st_size)
        if not stream.peek().startswith(GZIP_SIGNATURE):
            yield stream
            return
        try:
            with gzip.GzipFile(fileobj=stream) as unpacked:
                yield cast(IO[bytes], unpacked)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise damaged(path.name, "gzip") from None


def signature(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(SIGNATURE_BYTES)


class Survey(NamedTuple):
    n_lines: int  # that aren't empty
    telling_bytes: bytes  # the first stretch that isn't plain ASCII, and so shows the encoding


def survey(path: Path, stop: StopFlag) -> Survey:
    """One quick pass over a text file, which also refuses one that is too large before it is parsed."""
    size = n_lines = n_cells = unbroken = 0
    telling = b""
    with open_bytes(path) as stream:
        while block := stream.read(BLOCK_BYTES):
            stop.check()
            if not size or (telling.isascii() and not block.isascii()):
                telling = block = block + _rest_of_character(block, stream)
            codes = np.frombuffer(block.replace(b"\0", b""), dtype=np.uint8)  # UTF-16 pads its line ends
            is_end = (codes == ord("\n")) | (codes == ord("\r"))
            ends = int(np.count_nonzero(is_end[1:] > is_end[:-1]))
            size, n_lines, unbroken = size + len(block), n_lines + ends, 0 if ends else unbroken + len(block)
            limits.check_bytes(path.name, size)
            n_cells += _count_separators(block)
            if n_cells > limits.MAX_TABLE_CELLS:
                raise limits.too_large(path.name, f"has more than {limits.MAX_CELLS:,} cells")
            if unbroken > limits.MAX_LINE_BYTES:
                raise limits.too_large(path.name, f"has a line of over {limits.MAX_LINE_BYTES >> 20} MB")
            if n_lines > 2 * limits.MAX_GENES:
                raise limits.too_large(path.name, f"has more than {2 * limits.MAX_GENES:,} lines")
    return Survey(n_lines, telling)


def _count_separators(block: bytes) -> int:
    mark = next((mark for mark in b"\t;," if mark in block), ord("\t"))
    return int(np.count_nonzero(np.frombuffer(block, dtype=np.uint8) == mark))


def _rest_of_character(block: bytes, stream: IO[bytes]) -> bytes:
    """What follows a block, up to a place where no encoding is in the middle of a character."""
    rest = b""
    while not (rest or block)[-1:].isascii() and len(rest) < 4096 and (more := stream.read(4)):
        rest += more
    return rest
