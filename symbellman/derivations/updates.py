"""Updates one by one: the rule in named values, the numbers put in, and the new value."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from symbellman.backups.updates import Step, updated
from symbellman.derivations.board import Board
from symbellman.derivations.notation import assign
from symbellman.document.terms import Quantity, Symbol, Term, equation
from symbellman.exact.scalars import size_of
from symbellman.learning.differences import Traced
from symbellman.learning.updates import Updated

DELTA = Quantity(Symbol("delta"), ("delta",))
_LONGEST = 400


def update_lines(board: Board, result: Updated, by_action: bool, keys: Collection[Any]) -> Iterator[tuple[int, Term]]:
    """(episode, line) for each update of one of `keys`."""
    table, reading, last = result.experience.initial.fresh(), board.reading(), None
    name = partial(board.notation.entry, "Q" if by_action else "V", None, by_action=by_action)

    def known(key: Any) -> Term:
        return board.number(table[key])

    for step, _, new in result.replay(table, by_action):
        episode, time, detail = step.when
        if isinstance(detail, Traced) and last != (episode, time):
            last, state = (episode, time), result.experience.episodes[episode].states[time]
            sides = (detail.target(reading, value) - value(state) for value in (name, known))
            yield episode, board.ending(equation(DELTA, *sides), detail.error)
        if step.key not in keys:
            continue
        line = assign(name(step.key), _formula(board, result, step, name, is_named=True))
        if size_of(new) <= _LONGEST:
            line = line.then("=", _formula(board, result, step, known, is_named=False))
        yield episode, board.ending(line, new)


def _formula(board: Board, result: Updated, step: Step, value: Any, is_named: bool) -> Term:
    if not isinstance(detail := step.when.detail, Traced):
        return updated(value(step.key), board.number(step.size), step.target(board.reading(), value))
    rate, trace = board.number(result.experience.rates["alpha"]), board.number(detail.trace)
    moved: Term = value(step.key) + rate * trace * (DELTA if is_named else board.number(detail.error))
    return moved
