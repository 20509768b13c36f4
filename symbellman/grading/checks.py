"""Checking an answer against the exact one, whatever its shape."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import replace
from typing import Any

from symbellman.derivations.notation import NOTATIONS, indexed, label
from symbellman.document.blocks import Filling, Phrase
from symbellman.errors import SymbellmanError, located
from symbellman.exact.reading import Reader, Spelling
from symbellman.exact.scalars import Scalar, symbols_in
from symbellman.grading.agreement import Standard, why_not
from symbellman.grading.answers import Answer, read_answers
from symbellman.grading.policies import compare_actions, compare_choices
from symbellman.grading.slips import FLIPPED, slips_of
from symbellman.grading.tables import line_up
from symbellman.grading.verdicts import Finding, Verdict, extra, missing, unreadable
from symbellman.model.choices import Choices, Tied
from symbellman.model.results import Result
from symbellman.model.values import Values, entry_of


def check(
    answer: object, expected: object, places: int | None = None, *, cut_off: bool = False, tolerance: object = None
) -> Verdict:
    """Whether an answer is right: a number, a formula, a table, a list, a set of actions or a policy.

    Formulas, fractions and integers must be exactly equal. A decimal may be a rounding to three or more
    significant digits; `places` asks instead for that many decimal places, and `cut_off` also accepts
    digits that were cut off. With a `tolerance`, any number that close passes, as floats from code need.

    >>> from symbellman import evaluate, example
    >>> result = evaluate(example("two-state").mdp, "uniform")
    >>> check(r"\\frac{0.5}{1 - 0.5\\gamma}", result.V["s0"])
    <correct>
    >>> check(0.9091, result.at(gamma=0.9).V["s0"]).status, check("1/2γ", result.V["s0"]).status
    ('correct', 'unreadable')
    """
    standard, entry = Standard.read(places, cut_off, tolerance), entry_of(expected)
    if entry is not None:
        findings = _diagnosed(entry[0], {entry[1]: answer}, standard)
        return Verdict(list(findings), entry[0].spelling)
    expected = _table_of(expected, answer)
    try:
        return Verdict(list(_compare(answer, expected, standard)), getattr(expected, "spelling", Spelling()))
    except SymbellmanError as error:
        if error.part == "expected":
            raise
        return Verdict([unreadable("", answer, error)], Spelling())


def _table_of(expected: Any, answer: object) -> object:
    """A whole result stands for its main table, or for its policy if the answer names actions."""
    if not isinstance(expected, Result):
        return expected
    actions, first = (
        getattr(expected, "actions", None),
        next(iter(answer.values()), None) if isinstance(answer, Mapping) else None,
    )
    if (
        isinstance(actions, Choices)
        and isinstance(first, str)
        and any(first in tied for tied in actions.mdp.actions.values())
    ):
        return actions
    if (table := next(filter(None, (getattr(expected, name, None) for name in "GVQ")), None)) is None:
        return expected
    return table


def _compare(answer: object, expected: Any, standard: Standard, name: Filling = "") -> Iterable[Finding]:
    if isinstance(expected, Choices):
        return compare_choices(answer, expected)
    if isinstance(expected, Tied | AbstractSet):
        return [compare_actions(answer, expected, name)]
    if isinstance(expected, Values):
        return _compare_table(answer, expected, standard)
    if hasattr(expected, "tolist") and not getattr(expected, "is_Atom", False):
        expected = expected.tolist()
    if isinstance(expected, Mapping | Sequence) and not isinstance(expected, str):
        return _compare_plain(
            answer, expected if isinstance(expected, Mapping) else dict(enumerate(expected)), standard, name
        )
    with located("the expected value", "expected"):
        exact = Reader()(expected)
    return [_with_sign_hint(*_compare_value(answer, exact, standard, name, symbols_in([exact])), exact, standard)]


def _compare_plain(answer: object, expected: Mapping[Any, Any], standard: Standard, name: Filling) -> Iterator[Finding]:
    is_paired = bool(expected) and all(isinstance(key, tuple) and len(key) == 2 for key in expected)
    lined = line_up(answer, expected, is_paired)
    for key, value in expected.items():
        inner = [name, label(key)] if name else label(key)
        yield from (
            _compare(lined.entries[key], value, standard, inner) if key in lined.entries else [missing(inner, "—")]
        )
    yield from map(extra, lined.extra)
    if not expected and not lined.extra:
        yield Finding("correct", name)


def _compare_table(answer: object, table: Values, standard: Standard) -> Iterator[Finding]:
    mdp = getattr(table.source, "mdp", None)
    optional = [len(table) - 1] if table.name == "G" else mdp.terminal if mdp else ()
    lined = line_up(answer.exact if isinstance(answer, Values) else answer, table, table.by_action, optional)
    yield from _diagnosed(table, {key: lined.entries[key] for key in table if key in lined.entries}, standard)
    yield from (
        missing(_name(table, key), table.exact[key])
        for key in table
        if key not in lined.entries and key not in optional
    )
    yield from map(extra, lined.extra)


def _name(table: Values, key: Any) -> Filling:
    return (
        indexed("G", key) if table.name == "G" else NOTATIONS["lecture"].entry(table.name, None, key, table.by_action)
    )


def _compare_value(
    given: object, exact: Scalar, standard: Standard, name: Filling, symbols: Sequence[str]
) -> tuple[Finding, Answer | None]:
    """The finding, and the answer if it is wrong."""
    try:
        answers = read_answers(given, symbols)
        if (wrong := next((a for a in answers if not standard.accepts(a, exact)), None)) is None:
            return Finding("correct", name, answers[-1].echo, exact), None
        return Finding("wrong", name, wrong.echo, exact, why_not(wrong, exact, standard)), wrong
    except SymbellmanError as error:
        return replace(unreadable(name, given, error), exact=exact), None


def _with_sign_hint(finding: Finding, wrong: Answer | None, exact: Scalar, standard: Standard) -> Finding:
    return replace(finding, hint=FLIPPED) if wrong and _gives(standard, wrong, -exact) else finding


def _gives(standard: Standard, answer: Answer, value: Scalar | None) -> bool:
    try:
        return value is not None and standard.accepts(answer, value)
    except SymbellmanError:
        return False


def _diagnosed(table: Values, entries: Mapping[Any, object], standard: Standard) -> Iterator[Finding]:
    """Findings for some entries of a result, with hints."""
    symbols = getattr(table.source, "symbols", ())
    compared = {
        key: _compare_value(x, table.exact[key], standard, _name(table, key), symbols) for key, x in entries.items()
    }
    wrong = {key: answer for key, (_, answer) in compared.items() if answer is not None}
    hints = hints_for(table, wrong, standard) if wrong else {}
    return (replace(finding, hint=hints[key]) if key in hints else finding for key, (finding, _) in compared.items())


def hints_for(table: Values, wrong: Mapping[Any, Answer], standard: Standard) -> dict[Any, Phrase]:
    """For each wrong entry that a slip gives exactly, the one that explains the most others too."""
    slips = [(FLIPPED, {key: -table.exact[key] for key in wrong}), *slips_of(table)]
    explained = [
        (phrase, [k for k, a in wrong.items() if _gives(standard, a, values.get(k))]) for phrase, values in slips
    ]
    explained.sort(key=lambda pair: -len(pair[1]))
    return {key: phrase for phrase, keys in reversed(explained) for key in keys}


class Expected:
    """Compares equal to any answer that `check` accepts. `verdict` is that of the last comparison."""

    __array_ufunc__ = None  # Makes numpy hand over its whole array, and not one entry at a time.

    def __init__(self, value: object, places: int | None, options: Mapping[str, Any]) -> None:
        self._entry, self._value, self._places, self._options = entry_of(value), value, places, options
        self.verdict: Verdict | None = None

    def __eq__(self, answer: object) -> bool:
        value = self._entry[0][self._entry[1]] if self._entry else self._value
        self.verdict = check(answer, value, self._places, **self._options)
        return bool(self.verdict)

    def __bool__(self) -> bool:
        raise SymbellmanError("expected(...) is not a test by itself; write `assert answer == expected(...)`")

    def __repr__(self) -> str:
        return "expected(…)" if self.verdict is None else f"expected{self.verdict!r}"


def expected(value: object, places: int | None = None, *, cut_off: bool = False, tolerance: object = None) -> Expected:
    """`check` as a comparison: `assert my_values == expected(result.V, tolerance=1e-9)`.

    >>> 0.5 == expected("1/2"), "0.91" == expected("10/11"), "0.91" == expected("10/11", places=2)
    (True, False, True)
    """
    Standard.read(places, cut_off, tolerance)
    return Expected(value, places, {"cut_off": cut_off, "tolerance": tolerance})
