"""Checking a derivation line by line."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from operator import attrgetter
from typing import Any

from symbellman.derivations.documents import load_topic
from symbellman.document.blocks import Phrase
from symbellman.document.terms import Symbol, Term
from symbellman.errors import SymbellmanError, TooLargeError, UnreadableError, shortened
from symbellman.exact.reading import known_name
from symbellman.exact.scalars import Scalar, variable
from symbellman.exact.signs import is_number
from symbellman.exact.typography import compact
from symbellman.grading.agreement import Standard, why_not
from symbellman.grading.answers import spelt_out
from symbellman.grading.chains import Chain, Fault, chains_in, first_fault, terms_of
from symbellman.grading.checks import hints_for
from symbellman.grading.lines import Statement, statements
from symbellman.grading.meanings import Meaning, UnboundError
from symbellman.grading.printed import Printed
from symbellman.grading.scenes import Scene, scenes
from symbellman.grading.verdicts import Finding, Verdict, unreadable
from symbellman.grading.vocabulary import Budget, vocabulary_of
from symbellman.model.results import Result
from symbellman.model.values import Values
from symbellman.solvers.regimes import Regimes
from symbellman.solvers.sweeps import Sweeps

MAX_SCENES = 20_000
_LINE = Phrase("Line {number}", "第 {number} 行")
_FALSE = Phrase(
    "In line {number}, “{left} {sign} {right}” is false.", "第 {number} 行中，“{left} {sign} {right}”不成立。"
)
_NEAR = Phrase("It uses rounded values, so write ≈ and not =.", "式中用了舍入后的数值，应写 ≈ 而不是 =。")
_BOTH = Phrase("{first} {second}", "{first}{second}")
_ALL_TRUE = Phrase("Formulas checked: {count}.", "共检查了 {count} 个式子。")
_SKIPPED = Phrase("Lines with no equation were not checked: {count}.", "有 {count} 行不含等式，未作检查。")


def check_steps(lines: object, result: object, places: int | None = None, *, cut_off: bool = False) -> Verdict:
    """Whether every line of a derivation is true of a result; if not, `first_error` is the first that fails.

    `lines` is a list, a block of text or LaTeX. A line is a chain of = and ≈ between formulas in
    V(s), Q(s, a), Gₜ and the problem's symbols. `γ = 0.9` gives a free symbol a value from there on.

    >>> from symbellman import evaluate, example
    >>> result = evaluate(example("two-state").mdp, "uniform")
    >>> check_steps(["V(s0) = 0.5 + 0.5γV(s0)", "(1 + 0.5γ)V(s0) = 0.5"], result).first_error
    1
    """
    load_topic(result)
    result = result.source if type(result) is Values and isinstance(result.source, Result) else result
    checker = _Checker(result, Standard.read(places, cut_off, None))
    try:
        return checker.verdict(statements(lines))
    except SymbellmanError as error:
        return Verdict([unreadable("", "", error)], checker.result.spelling)


class _Checker:
    """Walks through the statements, and through the result's scenes as the statements reach them."""

    def __init__(self, result: Any, standard: Standard) -> None:
        self.original, self.standard, self.budget = result, standard, Budget()
        self._enter(result)

    def _enter(self, result: Any) -> None:
        self.result, self.position = result, 0
        self.scenes = list(islice(scenes(result), MAX_SCENES))
        self.words = vocabulary_of(result, self.scenes[-1], self.budget)

    def verdict(self, found: Sequence[Statement]) -> Verdict:
        printed = Printed(self.original, self.words.symbols, any("\\" in statement.text for statement in found))
        checked: list[Chain] = []
        skipped = 0
        for statement in found:
            chain, before = None, len(checked)
            try:
                for chain in chains_in(statement.text, self.words.symbols):
                    if fault := self._fault(chain, statement, printed):
                        line = statement.line_of(chain.offset + fault.link)
                        return Verdict([self._finding(chain, fault, line)], self.result.spelling, line, fault.link)
                    checked.append(chain)
            except SymbellmanError as error:
                line = statement.line_of(chain.offset if chain else 0)
                return Verdict([unreadable(_LINE(number=line + 1), statement.text, error)], self.result.spelling, line)
            skipped += len(checked) == before
        if not checked:
            raise UnreadableError("no line holds an equation")
        if not any(chain.references for chain in checked) and not any(self._bears(c, printed) for c in checked):
            raise UnreadableError("no line is about the result; name what you work out, as in V(s) = …")
        remark = _SKIPPED(count=skipped) if skipped else None
        return Verdict([Finding("correct", note=_ALL_TRUE(count=len(checked)))], self.result.spelling, remark=remark)

    def _bears(self, chain: Chain, printed: Printed) -> bool:
        """Whether a true line that names no value works one out all the same, as `1 = 1` does not."""
        with suppress(SymbellmanError):
            terms, scene = terms_of(chain), self.scenes[-1]
            value = Meaning(self.words, scene, (), {}).value(terms[0])
            if len(set(terms)) > 1 and any(value in table.values() for table in scene.tables.values()):
                return True
        return chain in printed

    def _fault(self, chain: Chain, statement: Statement, printed: Printed) -> Fault | None:
        """A false equation always fails. A table's cell or an inequality of ours may be a mere condition."""
        try:
            if statement.is_table and chain in printed:
                return None
            terms = terms_of(chain)
            is_definition = self._assigned(chain, terms) or self._abbreviated(chain, terms)
            fault = None if is_definition else self._in_some_scene(chain, terms)
        except SymbellmanError:
            if chain in printed:
                return None
            raise
        return None if fault and not set(chain.signs) <= set("=≈←") and chain in printed else fault

    def _assigned(self, chain: Chain, terms: Sequence[Term]) -> bool:
        """Take `γ = 0.9` as setting a symbol that is still free."""
        free = [name for name, value in self.words.symbols.items() if value == variable(name)]
        name = known_name(terms[0].name, free) if isinstance(terms[0], Symbol) else None
        if name is None or chain.signs[0] != "=" or chain.references:
            return False
        if not is_number(value := Meaning(self.words, Scene({}), (), {}).value(terms[1])):
            return False
        if isinstance(self.result, Regimes) or not isinstance(self.result, Result):
            raise UnreadableError(f"{name} has no one value in this result; check that with check()")
        self._enter(self.result.at({name: value}))
        return len(terms) == 2

    def _abbreviated(self, chain: Chain, terms: Sequence[Term]) -> bool:
        """Take `x = V(A)` as a name for that value, if x has no meaning yet."""
        meaning = Meaning(self.words, self.scenes[self.position], chain.references, {})
        name = terms[0].name if isinstance(terms[0], Symbol) and chain.signs == ["="] else None
        if name is None or spelt_out(name, self.words.symbols) or not meaning.entry(terms[1]):
            return False
        self.words = replace(self.words, symbols={**self.words.symbols, name: meaning.value(terms[1])})
        return True

    def _in_some_scene(self, chain: Chain, terms: Sequence[Term]) -> Fault | None:
        """None if the chain holds now or later, and then the derivation has got that far.

        A line may be the next update of its entry, but may not skip one. Only ← must be an update.
        """
        faults: list[Fault] = []
        first_error, may_update = None, True
        for position, scene in enumerate(islice(self.scenes, self.position, None), self.position):
            meaning = Meaning(self.words, scene, chain.references, {})
            try:
                attempts: list[Scalar | None] = []
                if may_update and scene.update and (entry := meaning.entry(terms[0])):
                    attempts += [scene.update[2]] if (entry[0], entry[2]) == scene.update[:2] else []
                may_update = may_update and not attempts
                if "←" not in chain.signs and (not scene.update or position == self.position or scene.symbols):
                    attempts.append(None)
                for new in attempts:
                    if (fault := self._for_all(chain, terms, meaning, new)) is None:
                        self.position = position + (new is not None)
                        return None
                    faults.append(fault)
            except TooLargeError:
                raise
            except SymbellmanError as error:
                first_error = first_error or error
        if not faults:
            raise first_error or UnreadableError("there is no such update left to make")
        is_bare_claim = chain.signs == ["="] and faults[0].claimed.numeral
        return faults[-1] if is_bare_claim and self.scenes[-2:][0].update else max(faults, key=attrgetter("link"))

    def _for_all(self, chain: Chain, terms: Sequence[Term], meaning: Meaning, new: Scalar | None) -> Fault | None:
        """A line about any state s or action a must hold for each of them."""
        try:
            return first_fault(chain, terms, meaning, self.standard, new)
        except UnboundError as error:
            mdp = meaning.scene.mdp
            if mdp is None or error.part not in ("s", "a"):
                raise
        if "s" in meaning.bound:
            cases = [{"a": action} for action in mdp.actions[meaning.bound["s"]]]
        elif (entry := meaning.entry(terms[0])) and entry[0][0] in "VQ":
            cases = [{"s": entry[2] if entry[0][0] == "V" else entry[2][0]}]
        else:
            cases = [{"s": state} for state in mdp.dynamics]
        faults = (self._for_all(chain, terms, replace(meaning, bound={**meaning.bound, **case}), new) for case in cases)
        return next(filter(None, faults), None)

    def _finding(self, chain: Chain, fault: Fault, line: int) -> Finding:
        left, right = (shortened(compact(chain.typed(side)), 60) for side in (fault.link, fault.link + 1))
        note, hint = _FALSE(number=line + 1, left=left, sign=chain.signs[fault.link], right=right), None
        if chain.signs[fault.link] in "=≈←":
            with suppress(SymbellmanError):
                more = _NEAR if fault.is_near else why_not(fault.claimed, fault.exact, self.standard)
                note = _BOTH(first=note, second=more) if more else note
                hint = self._hint(chain, fault)
        return Finding("wrong", _LINE(number=line + 1), right, fault.exact, note, hint)

    def _hint(self, chain: Chain, fault: Fault) -> Phrase | None:
        """A slip that gives the claimed value, if the line is about one entry of the result."""
        if entry := Meaning(self.words, self.scenes[-1], chain.references, {}).entry(terms_of(chain)[0]):
            name, values, key = entry
            tables = self.result.sweeps if isinstance(self.result, Sweeps) else [getattr(self.result, name[0], None)]
            for table in tables:
                if isinstance(table, Values) and table.exact is values:
                    return hints_for(table, {key: fault.claimed}, self.standard).get(key)
        return None
