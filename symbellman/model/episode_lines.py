"""An episode typed on one line: `A, 0, B, 0`, `s0 a0 1 s1 a1 0` or `A, r1; B, r2`."""

import re
from collections.abc import Sequence

from symbellman.errors import SymbellmanError, shortened
from symbellman.exact.numerals import NUMERAL

_NUMBER = re.compile(rf"[-+−]?(?:{NUMERAL.pattern})(?:/[0-9]+|%)?")
_SEPARATOR = re.compile(r"[,，、\t]|->|→")
_STEP_END = re.compile(r"[;；]|(?<=\))\s*[,，]?\s*(?=\()")
_ADVICE = "separate the steps with semicolons, as in `A, 0; B, 1` or `s0 a0 1; s1 a1 0`"
Reading = tuple[list[Sequence[str]], Sequence[str]]


def read_line(line: str) -> Reading:
    """The steps, and what follows the last reward: nothing, a state, or a state and an action."""
    groups = [group.strip() for group in _STEP_END.split(line.strip().rstrip(";；"))]
    if len(groups) == 1 and not line.strip().endswith((";", "；", ")")):
        return read_fields(_fields(line))
    steps: list[Sequence[str]] = [_fields(g[1:-1] if g[:1] + g[-1:] == "()" else g) for g in groups]
    tail = steps.pop() if len(steps) > 1 and len(steps[-1]) < len(steps[0]) else ()
    if len(tail) == 2 and _NUMBER.fullmatch(tail[1]):
        steps, tail = [*steps, tail], ()
    for number, step in enumerate(steps, 1):
        if len(step) != len(steps[0]) or len(step) not in (2, 3):
            raise SymbellmanError(
                f"step {number} is {shortened(' '.join(step))!r}; every step must be `state action reward`, "
                "or every step `state reward`"
            )
    return steps, tail


def _fields(text: str) -> list[str]:
    """Split at commas; and at spaces too, unless they stand beside an operator, as in `1 - c`."""
    parts = [part.strip() for part in _SEPARATOR.split(text.strip().rstrip(",，"))]
    if "" in parts and any(parts):
        raise SymbellmanError(f"entry {parts.index('') + 1} of the line is empty; fill it in or drop its comma")
    return [field for part in parts for field in re.sub(r" ([-+*/]) ", r"\1", part).split()]


def read_fields(fields: Sequence[str]) -> Reading:
    """Steps from a flat list, whose width is found from where the numbers stand."""
    numbers = {i for i, field in enumerate(fields) if _NUMBER.fullmatch(field)}
    slots = {width: set(range(width - 1, len(fields), width)) for width in (2, 3) if len(fields) >= width}
    widths = [width for width, rewards in slots.items() if rewards <= numbers]
    widths = widths or [width for width, rewards in slots.items() if numbers and numbers <= rewards]
    if len(widths) > 1:
        raise SymbellmanError(f"from step 1 on, the line reads both with and without actions; {_ADVICE}")
    if not widths:
        width = 2 if 1 in numbers else 3
        slot = min(slots.get(width, {0}) - numbers, default=0)
        found = f"{shortened(fields[slot])!r} where its reward should be" if slot else "no reward"
        raise SymbellmanError(f"step {slot // width + 1} has {found}; if rewards are symbols, {_ADVICE}")
    width = widths[0]
    whole = len(fields) // width * width
    if len(fields) - whole == 2 and whole + 1 in numbers and 1 not in numbers:
        raise SymbellmanError(f"step {whole // width + 1} has a reward but no action, unlike those before it")
    return [fields[i : i + width] for i in range(0, whole, width)], fields[whole:]
