"""Whole processes, against one that only imports sympy."""

import subprocess
import sys

from .harness import Case


def process(*arguments):
    return lambda _: lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


SYMPY = {"`import sympy`": process("-c", "import sympy")}
CASES = [
    Case(
        "`symbellman solve two-state --steps`",
        process("-m", "symbellman", "solve", "two-state", "--steps"),
        SYMPY,
        1 / 1.5,
    ),
    Case("`symbellman --help`", process("-m", "symbellman", "--help"), SYMPY, 1 / 0.4),
]
