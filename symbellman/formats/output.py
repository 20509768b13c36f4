"""Writing a file so that a failure leaves the old one as it was."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from symbellman.errors import SymbellmanError


def write_file(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace the file at `path` in one step. A link is followed, and permissions are kept."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)
            return
        target = Path(path).resolve()
        with TemporaryDirectory(dir=target.parent, prefix=".symbellman-") as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise SymbellmanError(f"cannot write {os.fspath(path)}: {error.strerror}") from None
