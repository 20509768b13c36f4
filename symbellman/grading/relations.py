"""The relation signs, and the ways in which people type each."""

import re

_SPELLINGS = {
    "=": r"== := ＝ ≐ ≡ ≜ ≔ \doteq \equiv \triangleq \coloneqq",
    "≈": r"~= ≅ ≒ ≃ \approx \approxeq \cong \simeq",
    "≠": r"!= \ne \neq",
    "≤": r"<= ⩽ ≦ \le \leq \leqq \leqslant",
    "≥": r">= ⩾ ≧ \ge \geq \geqq \geqslant",
    "<": r"\lt",
    ">": r"\gt",
    "←": r"<- \gets \leftarrow",
}
_SIGN_OF = {typed: sign for sign, spellings in _SPELLINGS.items() for typed in spellings.split()}
# `x <-1` compares with a negative number.
_TYPED = re.compile("|".join([r"\\[A-Za-z]+", r"<-(?=\s)", *(t for t in _SIGN_OF if t[0] != "\\" and t != "<-")]))

RELATION = re.compile(f"([{''.join(_SPELLINGS)}])")
EQUALS = re.compile("[=≈]")


def with_plain_signs(text: str) -> str:
    r"""The text with each relation sign as the one character that `RELATION` finds.

    >>> with_plain_signs(r"V \doteq \frac{1}{3} ~= 0.33 \leq 1")
    'V = \\frac{1}{3} ≈ 0.33 ≤ 1'
    """
    return _TYPED.sub(lambda typed: _SIGN_OF.get(typed[0], typed[0]), text)
