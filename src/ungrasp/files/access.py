"""Opening users' files, with errors that name them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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
    with Path(path).open("rb") as file:
        if os.fstat(file.fileno()).st_size <= most and len(content := file.read(most + 1)) <= most:
            return content
    raise InvalidInput(f"is larger than the limit for such a file, {most / 1e6:g} MB")


def read_text(path: str | os.PathLike[str], most: int) -> str:
    try:
        return read_bytes(path, most).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidInput("is not UTF-8 text. Save it as UTF-8") from None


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
