"""PDF, through the TeX that the user has installed."""

import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from symbellman.errors import SymbellmanError
from symbellman.formats.latex import needs_xelatex

_SECONDS = 300


def typeset(source: str) -> tuple[bytes, str]:
    """The PDF of a whole LaTeX document, and TeX's log."""
    engine = "xelatex" if needs_xelatex(source) else "pdflatex"
    if not (program := shutil.which(engine)):
        raise SymbellmanError(
            f"a PDF needs {engine}, which is not installed; install TeX Live, MacTeX or MiKTeX, "
            "or write a .tex file and compile it elsewhere, such as on Overleaf"
        )
    with TemporaryDirectory() as folder:
        Path(folder, "answer.tex").write_text(source, encoding="utf-8")
        command = [program, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "answer.tex"]
        try:
            run = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS)
        except subprocess.TimeoutExpired:
            raise SymbellmanError(f"{engine} did not finish in {_SECONDS} s; write a .tex file instead") from None
        log_file, pdf = Path(folder, "answer.log"), Path(folder, "answer.pdf")
        log = (log_file.read_bytes() if log_file.exists() else run.stdout).decode(errors="replace")
        fault = re.search(r"^(?:! |Missing character: ).*", log, re.MULTILINE)
        if run.returncode or fault or not pdf.exists():
            cause = fault[0].removeprefix("! ") if fault else f"exit status {run.returncode}"
            raise SymbellmanError(f"{engine} failed ({cause}); write a .tex file to look into it")
        return pdf.read_bytes(), log
