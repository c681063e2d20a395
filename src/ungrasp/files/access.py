"""Opening users' files, with errors that name them."""

import io
import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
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


def read_bytes(path: str | os.PathLike[str], most: int) -> bytes:
    """The file's content, if it is no longer than `most` bytes."""
    if "\0" in os.fspath(path):
        raise InvalidInput("is not a file's name")
    with Path(path).open("rb") as file:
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


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path to write, and move it onto `path` only once it is whole."""
    target = Path(path)
    scratch = target.with_name(f".{target.stem}.{os.getpid()}{target.suffix}")
    with blaming(path):
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


def free_name(path: Path) -> Path:
    """`path`, or else the first of name-2, name-3 and so on that does not exist."""
    names = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], names) if not os.path.lexists(each))
