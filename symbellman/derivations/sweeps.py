"""Sweeps, written up: each backup with its numbers in, and a table by sweep."""

from collections.abc import Collection, Sequence
from typing import Any

from symbellman.derivations.bellman import Writer
from symbellman.derivations.board import Board
from symbellman.derivations.choices import maximum_line
from symbellman.derivations.grids import show_grid
from symbellman.derivations.notation import a, assign, indexed, k, label, pi, s, s_next
from symbellman.derivations.points import state_given, table_data
from symbellman.derivations.registry import data, summary, working
from symbellman.derivations.words import RESULT, STATE
from symbellman.document.blocks import Filling, Phrase
from symbellman.document.terms import ONE, Quantity, Relation, Symbol, Term, call, equation
from symbellman.exact.scalars import size_of
from symbellman.model.labels import State
from symbellman.solvers.evaluation import action_values
from symbellman.solvers.sweeps import Sweeps

_MOST_BACKUPS = 80
_MOST_COLUMNS = 11
_SHORT = 150

_TITLES = {True: Phrase("Value iteration", "价值迭代"), False: Phrase("Iterative policy evaluation", "迭代策略评估")}
_BACKUP = Phrase("One backup", "一次更新")
_VARIANTS = {
    False: Phrase(
        "Each sweep is synchronous: it reads only the sweep before.", "采用同步更新：每一轮只使用上一轮的价值。"
    ),
    True: Phrase(
        "Each sweep is in place: it uses every new value at once.",
        "采用原地更新：新算出的价值立即用于同一轮的后续更新。",
    ),
}
_NOT_THE_LIMIT = Phrase(
    "{last} is the estimate after sweep {count}, not the limit of the sweeps.",
    "{last} 是第 {count} 轮之后的估计值，并非迭代的极限。",
)
_RULE = Phrase("Each state is backed up by the rule:", "每个状态按下式更新：")
_SWEEP = Phrase("Sweep {number}:", "第 {number} 轮：")
_AND_SO_ON = Phrase("The sweeps from {number} on go the same way.", "从第 {number} 轮起，做法相同。")
_NUMBERS = Phrase("With the given values:", "代入给定的价值：")


def iterate(sweep: int, state: State) -> Quantity:
    return Quantity(call(indexed("V", sweep), label(state)), ("V", state, sweep))


def rule(board: Board, writer: Writer, in_place: bool) -> Relation:
    """Vₖ₊₁(s) = …, or V(s) ← … in place."""
    notation, head = board.notation, Symbol("V") if in_place else indexed("V", k)
    ahead = notation.lookahead(call(head, s_next), writer.is_joint, writer.system.mdp.has_actions)
    right = notation.over_actions(writer.mark or pi, a, s, ahead) if writer.system.mdp.has_actions else ahead
    return assign(call(head, s), right) if in_place else equation(call(indexed("V", k + ONE), s), right)


def backup_lines(board: Board, writer: Writer, result: Sweeps, sweep: int, states: Collection[State]) -> list[Term]:
    given, after = dict(result.tables[sweep - 1]), result.tables[sweep]
    lines: list[Term] = []
    for state in result.order:
        line = Relation(iterate(sweep, state))
        if state in states and result.system.policy is None:
            q = action_values(result.mdp, given, [state])
            lines.append(maximum_line(board, writer, line.first, state, given, q, after[state]))
        elif state in states:
            if size_of(after[state]) <= _SHORT:
                line = line.then("=", writer.written(state, lambda following: board.number(given[following])))
            lines.append(board.ending(line, after[state]))
        if result.in_place:
            given[state] = after[state]
    return lines


def detailed(count: int, each: int) -> range:
    """The sweeps that are short enough in all to show one backup at a time."""
    return range(1, min(count, max(1, _MOST_BACKUPS // each)) + 1)


def columns(board: Board, sweeps: Sequence[int]) -> Sequence[int]:
    """All the sweeps, or on a bounded board the first few and the last."""
    return [*board.some(sweeps[:-1], _MOST_COLUMNS - 1), sweeps[-1]]


def _is_backup(result: Sweeps) -> bool:
    return len(result.order) < len(result.mdp.dynamics)


def _table(result: Sweeps, board: Board, states: Collection[State]) -> None:
    count, shown = len(result.tables) - 1, board.some(states)
    if result.symbols and any(size_of(result.tables[-1][state]) > _SHORT // 3 for state in shown):
        board.show(board.ending(iterate(count, state), result.tables[-1][state]) for state in shown)
    else:
        sweeps = columns(board, range(count + 1))
        header: list[Filling] = [STATE, *(indexed("V", sweep) for sweep in sweeps)]
        board.table(header, ([label(x), *(board.cell(result.tables[n][x]) for n in sweeps)] for x in shown))
    board.say(_NOT_THE_LIMIT(last=indexed("V", count), count=count))
    if len(states) == len(result.mdp.dynamics):
        show_grid(board, result.mdp, result.tables[-1])


def _opening(result: Sweeps, board: Board) -> Collection[State]:
    board.heading(_BACKUP if _is_backup(result) else _TITLES[result.system.policy is None])
    state_given(board, result)
    if not _is_backup(result):
        board.say(_VARIANTS[result.in_place])
    return board.chosen_state(result.order) or dict.fromkeys(result.order)


@summary.register
def _summary(result: Sweeps, board: Board) -> None:
    states = _opening(result, board)
    if _is_backup(result):
        board.values(lambda state: iterate(1, state), result.tables[1], states)
    else:
        _table(result, board, states)


@working.register
def _working(result: Sweeps, board: Board) -> None:
    states, writer, count = _opening(result, board), Writer(board, result.system), len(result.tables) - 1
    board.say(_RULE, rule(board, writer, result.in_place))
    if _is_backup(result):
        board.say(_NUMBERS, *backup_lines(board, writer, result, 1, states))
        return
    shown = detailed(count, len(states))
    for sweep in shown:
        board.say(_SWEEP(number=sweep), *backup_lines(board, writer, result, sweep, states))
    if len(shown) < count:
        board.say(_AND_SO_ON(number=len(shown) + 1))
    board.heading(RESULT)
    _table(result, board, states)


@data.register
def _data(result: Sweeps) -> dict[str, Any]:
    return {"V": table_data(result.V), "sweeps": list(map(table_data, result.sweeps)), "in_place": result.in_place}
