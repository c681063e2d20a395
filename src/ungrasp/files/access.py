"""Opening users' files, with errors that name them."""

import io
import itertools
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

import webencodings  # type: ignore[import-untyped, unused-ignore]

from ungrasp.world.errors import InvalidInput


@contextmanager
def blaming(path: str | os.PathLike[str]) -> Iterator[None]:
    """Put the file's name before each line of an `InvalidInput` or an operating system's error."""
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror or error}") from None
    except InvalidInput as error:
        lines = [f"{path}: {line}" for line in str(error).splitlines()]
        raise InvalidInput("\n".join(lines)) from None


def named(path: str | os.PathLike[str]) -> Path:
    """`path` as a Path, if it can be a file's name at all."""
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise InvalidInput("is not a file's name")
    return Path(path)


def read_bytes(path: str | os.PathLike[str], most: int) -> bytes:
    """The file's content, if it is no longer than `most` bytes."""
    with named(path).open("rb") as file:
        if os.fstat(file.fileno()).st_size <= most and len(content := file.read(most + 1)) <= most:
            return content
    raise InvalidInput(f"is larger than the limit for such a file, {most / 1e6:g} MB")


def decode(content: bytes) -> str:
    """UTF-8, or the UTF-16 that a byte-order mark declares. Nothing is guessed."""
    try:
        text: str = webencodings.decode(content, "utf-8", errors="strict")[0]
    except UnicodeDecodeError:
        raise InvalidInput("is not UTF-8 text. Save it as UTF-8") from None
    return text


def as_text(content: bytes) -> TextIO:
    """The content as a stream of text, with its line ends as they are."""
    # A StringIO would take four bytes a character.
    return io.TextIOWrapper(io.BytesIO(decode(content).encode()), encoding="utf-8", newline="")


def read_text(path: str | os.PathLike[str], most: int) -> str:
    return decode(read_bytes(path, most))


def check_not_input(path: str | os.PathLike[str], inputs: Iterable[Path]) -> None:
    """Refuse to write `path` if it is one of the files being read, under any name."""
    with blaming(path):
        if Path(path).exists() and any(each.exists() and each.samefile(path) for each in inputs):
            raise InvalidInput("is one of the inputs, and would be overwritten. Choose a new name")


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a name that `replacing` could not write."""
    with blaming(path):
        target = Path(os.path.realpath(named(path)))
        if target.is_dir():
            raise InvalidInput("is a folder. Give a file's name")
        if Path(path).exists() and not os.access(path, os.W_OK):
            raise InvalidInput("is read-only")
        folder = next(each for each in target.parents if each.exists())
        if not is_stream(path) and not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InvalidInput(f"cannot be saved: {folder} is not a folder that can be written")


def is_stream(path: str | os.PathLike[str]) -> bool:
    """Whether it is a pipe, a device or this process's own output, which cannot be replaced."""
    return Path(path).exists() and (not Path(path).is_file() or _descriptor(path) is not None)


def _descriptor(path: str | os.PathLike[str]) -> int | None:
    for number in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.fstat(number), Path(path).stat()):
                return number
    return None


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path to write, and move it onto `path` once it is whole and on the disk.

    A link stays a link, and a file keeps its permissions.
    """
    check_writable(path)
    with blaming(path):
        target, stream = Path(os.path.realpath(path)), is_stream(path)
        if not stream:
            target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".ungrasp-", dir=None if stream else target.parent) as own:
            yield (scratch := Path(own, f"new{Path(path).suffix[:20]}"))
            if stream:
                _pour(scratch, Path(path))
            else:
                _move(scratch, target)


def _pour(scratch: Path, stream: Path) -> None:
    number = _descriptor(stream)  # opened afresh, a file that output is sent to would be cut
    with os.fdopen(os.dup(number), "wb") if number else stream.open("wb") as file:
        file.write(scratch.read_bytes())


def _move(scratch: Path, target: Path) -> None:
    with scratch.open("r+b") as file:
        os.fsync(file.fileno())
    with suppress(OSError):  # it may be new, or on a disk that keeps no permissions
        shutil.copymode(target, scratch)
    scratch.replace(target)
    with suppress(OSError):  # not every system can flush a folder
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def names_like(path: Path) -> Iterator[Path]:
    """`path`, then name-2, name-3 and so on."""
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))


def free_name(path: Path) -> Path:
    """The first of the `names_like` it that does not exist."""
    return next(each for each in names_like(path) if not os.path.lexists(each))
