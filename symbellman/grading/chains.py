"""A chain of relations, such as `V(s₀) = 0.5/0.55 ≈ 0.9091`, and whether each link of it holds."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from symbellman.document.terms import Number, Term, leaves, rewritten
from symbellman.errors import SymbellmanError, UnreadableError
from symbellman.exact.conditions import evident_sign, same_sign
from symbellman.exact.grammar import parse
from symbellman.exact.numerals import numeral_parts
from symbellman.exact.scalars import ZERO, Scalar
from symbellman.exact.signs import is_number, sign
from symbellman.exact.typography import plain
from symbellman.grading.agreement import LEAST_DIGITS, Standard, are_equal, within
from symbellman.grading.answers import Answer, numeral_of, spelt_out
from symbellman.grading.labels import bare
from symbellman.grading.lines import RELATION
from symbellman.grading.meanings import Meaning
from symbellman.grading.references import Reference, marked

_SIGNS = {"approx": "≈", "simeq": "≈", "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "ne": "≠", "neq": "≠"}
_SIGNS |= {"lt": "<", "gt": ">", "leftarrow": "←", "gets": "←", "<-": "←", "<=": "≤", ">=": "≥", "==": "=", "~=": "≈"}
_LINK = re.compile(rf"(<-(?=\s)|[<>=~]=|{RELATION.pattern})")
_INLINE = re.compile(r"\$`?((?:\\.|[^$\\`])+)`?\$|\\\((.+?)\\\)")
_PARTING = re.compile(
    r"(?P<stop>(?<!\\)[:;,]|\.(?![0-9])|[。、⇒⇔⟹→∴]|[=-]>|\\(?:(?:Longr|R|r)ightarrow|to|implies|iff|therefore|qquad)\b"
    r"|\\text\s*\{(?:[^{}]*\s|\()[^{}]*\}|(?<=\\quad)\s*\\text\s*\{[^{}]*\}|(?<=\s)\([a-z]{4,}(?: [a-z]+)*\)\s*$)"
    r"|(?P<word>(?<![\\\w{])[A-Za-z][A-Za-z'-]*[A-Za-z](?![\w])|[\u4e00-\u9fff]+)|(?P<open>[(\[{])|(?P<close>[)\]}])"
)
_MATHS_WORDS = {"max", "min", "exp", "sqrt"}
_IN_WORDS = re.compile(
    r"(?<=\ue001)[\s$]{0,9}"
    r"(?:(?P<near>~|\\sim|is (?:about|approximately|roughly)|约[为是]|约等于)|:|is|equals|为|是|等于)"
    r"(?=[\s$]{0,9}(?:[-0-9(]|\\d?frac)(?:[^=≈<>≤≥A-Za-z]|\\(?:d?frac|gamma|cdot|times)){0,999}$)"
)
_NUMBERING = re.compile(r"^\s*(?:[-*•]\s|\(?[0-9]{1,3}[.)]\s)|\s{2,}\([0-9]{1,3}\)\s*$")


class Chain(NamedTuple):
    """`offset` counts the relation signs that come before it in its statement."""

    sides: Sequence[str]
    signs: Sequence[str]
    references: Sequence[Reference]
    offset: int
    is_whole: bool = True

    def typed(self, side: int) -> str:
        """One side, as it was written."""
        return re.sub(r" ?\ue000([0-9]+)\ue001 ?", self._restored, self.sides[side]).strip(" $")

    def _restored(self, mark: re.Match[str]) -> str:
        return self.references[int(mark[1])].typed if int(mark[1][:9]) < len(self.references) else ""

    @property
    def signature(self) -> tuple[object, ...]:
        """Equal for two printings of one formula, however they are spaced and broken."""
        sides = (re.sub(r"\\(?:bigg[lr]|boxed|quad)", "", self.typed(side)) for side in range(len(self.sides)))
        return *map(bare, sides), *self.signs, self.is_whole


def chains_in(text: str, symbols: Collection[str]) -> Iterator[Chain]:
    """The chains of a statement, without any words around them."""
    inline = [match[1] or match[2] for match in _INLINE.finditer(text.replace("$$", "$"))]
    offset = 0
    for part in inline if inline and not RELATION.search(_INLINE.sub("", text.replace("$$", "$"))) else [text]:
        whole, references = marked(_NUMBERING.sub("", plain(part, limit=False)), symbols)
        whole = _IN_WORDS.sub(lambda words: " ≈ " if words["near"] else " = ", whole.replace(":=", "="))
        for fragment, is_whole in _fragments(whole, symbols):
            if len(pieces := _LINK.split(fragment)) > 1:
                signs = [_SIGNS.get(piece.lstrip("\\"), piece) for piece in pieces[1::2]]
                yield Chain(pieces[::2], signs, references, offset, is_whole)
                offset += len(signs)


def _fragments(text: str, symbols: Collection[str]) -> Iterator[tuple[str, bool]]:
    """The maths between words and stops, and whether it is not carried on in words, as in `1 minus 2`."""
    depth, start, cuts = 0, 0, []
    for mark in _PARTING.finditer(text):
        depth += bool(mark["open"]) - bool(mark["close"])
        is_word = mark["word"] and mark[0] not in _MATHS_WORDS and not spelt_out(mark[0], symbols)
        if not depth and (mark["stop"] or is_word):
            is_decimal_comma = re.fullmatch("[0-9],[0-9]", text[max(mark.start() - 1, 0) : mark.end() + 1])
            cuts.append((text[start : mark.start()], bool(is_word or is_decimal_comma)))
            start = mark.end()
    cuts.append((text[start:], False))
    is_carried_on, found = False, []
    for fragment, runs_on in reversed(cuts):
        found.append((fragment, not (runs_on and is_carried_on)))
        is_carried_on = (bool(re.search(r"[0-9\ue000]", fragment)) and not _LINK.search(fragment)) or (
            runs_on and is_carried_on and not fragment.strip()
        )
    return reversed(found)


class Fault(NamedTuple):
    """The link that fails, the two values that it wrongly relates, and whether it would hold with ≈."""

    link: int
    exact: Scalar
    claimed: Answer
    is_near: bool = False


def first_fault(
    chain: Chain, terms: Sequence[Term], meaning: Meaning, standard: Standard, first: Scalar | None = None
) -> Fault | None:
    """Each side is held against the last exact one, so that roundings cannot drift. `first` overrides the first."""
    exact = meaning.value(terms[0]) if first is None else first
    previous = Answer(terms[0], exact, numeral_of(terms[0]))
    for link, (relation, term) in enumerate(zip(chain.signs, terms[1:], strict=True)):
        claimed = Answer(term, meaning.value(term), numeral_of(term))
        if relation not in "=≈←":
            holds, exact = _is_ordered(relation, exact - claimed.value, meaning), claimed.value
        elif not link and previous.numeral and not claimed.numeral:
            holds, exact = standard.accepts(previous, claimed.value, _digits(relation)), claimed.value
        else:
            targets = [exact, *([] if previous.numeral else [previous.value])]
            holds = any(standard.accepts(claimed, target, _digits(relation)) for target in targets)
            holds = holds or (relation == "≈" and _is_near(claimed, exact, meaning))
        if not holds:
            is_near = relation == "=" and _is_near(claimed, exact, meaning)
            return Fault(link, previous.value if relation not in "=≈←" else exact, claimed, is_near)
        previous = claimed
    return None


def _digits(relation: str) -> int:
    """After ≈, the writer has said that it is a rounding, so it may be to any number of digits."""
    return 0 if relation == "≈" else LEAST_DIGITS


def _is_ordered(relation: str, difference: Scalar, meaning: Meaning) -> bool:
    if are_equal(difference, ZERO):
        return relation in "≤≥"
    if is_number(difference):
        return relation in ("<≤≠" if sign(difference) < 0 else ">≥≠")
    if relation in "≤≥":
        known = evident_sign(difference, meaning.words.ranges)
    else:
        known = sign(strict) if is_number(strict := same_sign(difference, meaning.words.ranges)) else 0
    if not known:
        raise UnreadableError("whether the inequality holds depends on its symbols")
    return relation in ("<≤≠" if known < 0 else ">≥≠")


def _is_near(claimed: Answer, exact: Scalar, meaning: Meaning) -> bool:
    """Whether the rounding of the decimals in a formula, as in 1 + 0.9·0.9091, accounts for its error."""
    if claimed.numeral or not (is_number(exact) and is_number(claimed.value)):
        return False
    rounded = {leaf for leaf in leaves(claimed.echo) if isinstance(leaf, Number) and "." in leaf.digits}
    slack: Scalar = ZERO
    for number in sorted(rounded, key=str)[:50]:
        digits, power = numeral_parts(number.digits)
        if len(digits) >= LEAST_DIGITS:
            nudged = Number(f"{digits}5e{power - 1}")
            shift = meaning.value(rewritten(claimed.echo, {number: nudged}.get)) - claimed.value  # type: ignore[arg-type]
            slack = slack + shift * sign(shift)
    return within(claimed.value, exact, slack)


def terms_of(chain: Chain) -> list[Term]:
    if not chain.is_whole:
        raise UnreadableError(
            "the calculation goes on in words or after a comma; write it in symbols, with decimal points"
        )
    if any(re.search(r"(?<![A-Za-z])E\}?(?:_\S{1,12})?\s*(?:\\left)?\[", side) for side in chain.sides):
        raise UnreadableError("an expectation cannot be computed; write it out as a sum")
    if "←" in chain.signs[1:]:
        raise SymbellmanError("a line can hold only one update")
    return [parse(side) for side in chain.sides]
