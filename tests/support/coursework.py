"""Textbook and course problems.

Each file in tests/coursework names its `source`. `published` is what that source prints, with its
rounding, and `exact` was computed with plain sympy. Where `agrees` is false, the source has an erratum.
"""

import json
import re
from functools import cache
from pathlib import Path

import sympy

import symbellman as sb

FOLDER = Path(__file__).parents[1] / "coursework"


@cache
def case(name):
    found = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    if name == "sb-gambler":
        found["rows"] = [
            (str(capital), str(stake), str(capital + change), p, int(capital + change == 100))
            for capital in range(1, 100)
            for stake in range(1, min(capital, 100 - capital) + 1)
            for change, p in ((stake, "0.4"), (-stake, "0.6"))
        ]
    return found


def names(*kinds):
    return [path.stem for path in sorted(FOLDER.glob("*.json")) if case(path.stem)["kind"] in kinds]


def model(name, **changes):
    found = case(name) | changes
    return sb.MDP(found["rows"], found["terminal"], found["gamma"])


def formula(text):
    """A formula from a case, read by sympy with every lower-case name a plain symbol."""
    symbols = {name: sympy.Symbol(name) for name in re.findall(r"\b[a-z]\w*\b(?!\()", text) if name != "oo"}
    return sympy.sympify(text, symbols, rational=True)


def same(a, b):
    a, b = (formula(x) if isinstance(x, str) else x for x in (a, b))
    return a == b or sympy.cancel(a - b) == 0


def rounds_to(value, printed):
    places = len(printed.partition(".")[2])
    return abs(value - sympy.Rational(printed)) <= sympy.Rational(1, 2 * 10**places)
