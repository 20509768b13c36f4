"""Opening a problem file."""

import os
from pathlib import Path

from symbellman.errors import SymbellmanError, TooLargeError
from symbellman.files.problems import read_problem
from symbellman.model.problem import Problem

MAX_FILE_BYTES = 64 << 20


def read_text(path: str | os.PathLike[str]) -> str:
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise TooLargeError(f"{os.fspath(path)} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise SymbellmanError(f"cannot read {os.fspath(path)}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SymbellmanError(f"{os.fspath(path)} is not UTF-8 text; save it as UTF-8") from None


def load(path: str | os.PathLike[str], *, gamma: str | None = None) -> Problem:
    """The problem in a YAML or JSON file. `gamma` replaces a discount that the file fixes."""
    return read_problem(read_text(path), os.fspath(path), gamma)
