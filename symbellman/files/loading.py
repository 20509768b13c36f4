"""Opening a problem file."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from symbellman.errors import SymbellmanError, TooLargeError, kind_of
from symbellman.files.problems import read_problem
from symbellman.model.problem import Problem
from symbellman.model.rows import terminal_states

MAX_FILE_BYTES = 64 << 20
TABLE_SUFFIXES = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
_SECTION = re.compile(r'(?:^|")(?:transitions|grid|episodes)"?:', re.IGNORECASE | re.MULTILINE)
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "cp1252")


def read_text(path: str | os.PathLike[str]) -> str:
    import chardet

    name = os.fspath(path)
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise TooLargeError(f"{name} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=MAX_FILE_BYTES)
        return content.decode(found["encoding"] or "utf-8")
    except OSError as error:
        raise SymbellmanError(f"cannot read {name}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SymbellmanError(f"{name} is not text; save it as UTF-8, and a workbook as CSV") from None


def load(path: str | os.PathLike[str], *, gamma: str | None = None, terminal: Collection[str] = ()) -> Problem:
    """The problem in a YAML or JSON file, or in a CSV or TSV table of transitions or of episodes.

    `gamma` replaces a discount that the file fixes. `terminal` adds to the file's terminal states.

    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "m.csv").write_text("State;Next State;Probability;Reward\\nin;out;100%;2,5")
    ...     load(Path(folder, "m.csv"), terminal=["out"]).mdp.rows
    [('in', None, 'out', 1, 5/2)]
    """
    if not isinstance(path, str | os.PathLike):
        raise SymbellmanError(f"load takes a file's path, not {kind_of(path)}")
    ends = list(map(str, terminal_states(terminal)))
    text, suffix = read_text(path), Path(path).suffix.lower()
    if suffix in TABLE_SUFFIXES and not (suffix == ".txt" and _SECTION.search(text)):
        from symbellman.files.tables import read_table_problem

        return read_table_problem(text, os.fspath(path), gamma, ends)
    return read_problem(text, os.fspath(path), gamma, ends)
