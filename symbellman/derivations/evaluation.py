"""Policy evaluation, written up."""

from collections.abc import Collection, Mapping
from operator import attrgetter
from typing import Any

from symbellman.backups.systems import System
from symbellman.derivations.bellman import Writer
from symbellman.derivations.board import Board
from symbellman.derivations.grids import SHORT_FORMULA, show_grid
from symbellman.derivations.matrices import matrix_working
from symbellman.derivations.notation import a, label, pi, s, s_next
from symbellman.derivations.points import (
    Stages,
    condition_data,
    point_data,
    show_answers,
    show_substitution,
    stages,
    state_conditions,
    table_data,
)
from symbellman.derivations.registry import data, summary, working
from symbellman.derivations.words import ACTION, RESULT, STATE
from symbellman.document.blocks import Filling, Phrase
from symbellman.document.terms import equation
from symbellman.errors import SymbellmanError
from symbellman.exact.forms import rounding
from symbellman.exact.scalars import Scalar, size_of
from symbellman.exact.signs import is_number
from symbellman.model.labels import State
from symbellman.model.mdp import MDP
from symbellman.solvers.evaluation import Evaluation

STATE_VALUES = Phrase("State values", "状态价值")
ACTION_VALUES = Phrase("Action values", "动作价值")
_TITLE = Phrase("Policy evaluation", "策略评估")
_ONE_STEP = Phrase(
    "An action's value is its reward plus the discounted value of where it leads:",
    "动作的价值等于即时奖励加上后续状态的折扣价值：",
)
_EACH_ACTION = Phrase("With the state values found above:", "代入上面求得的状态价值：")
_TABLE_UP_TO = 150


def _writer(board: Board, result: Evaluation) -> Writer:
    return Writer(board, System(result.mdp, result.policy))


def pairs_of(mdp: MDP, states: Collection[State]) -> list[tuple[State, Any]]:
    return [(state, action) for state in states for action in mdp.actions[state]]


def chosen_table(board: Board, mdp: MDP) -> str:
    """Whether the caller wants V or Q."""
    of = board.option("of", "V", "Q")
    if of == "Q" and not mdp.has_actions:
        raise SymbellmanError("a reward process has no actions, so it has no Q; ask for V")
    return of


def grid_suffices(
    board: Board, mdp: MDP, values: Mapping[State, Scalar], states: Collection[State], actions: Any = None
) -> bool:
    """Show a grid model's values as a grid, and say whether that makes a list of them needless."""
    if len(states) < len(mdp.dynamics) or not show_grid(board, mdp, values, actions):
        return False
    if not all(map(is_number, values.values())):
        return all(size_of(value) <= SHORT_FORMULA for value in values.values())
    return board.is_bounded or all(rounding(value, board.places)[0] == "=" for value in values.values())


@summary.register
def _summary(result: Evaluation, board: Board) -> None:
    of, states = chosen_table(board, result.mdp), board.chosen_state(result.mdp.states) or result.mdp.dynamics
    board.heading(STATE_VALUES if of == "V" else ACTION_VALUES)
    found, writer = stages(board, result, attrgetter("values")), _writer(board, result)
    keys = states if of == "V" else pairs_of(result.mdp, states)
    if of == "Q" or not grid_suffices(board, result.mdp, result.values, states) or found.point:
        show_answers(board, found, writer.V if of == "V" else writer.Q, attrgetter(of), keys)
    state_conditions(board, found.general.ranges)


@working.register
def _working(result: Evaluation, board: Board) -> None:
    of, method = chosen_table(board, result.mdp), board.option("method", "elimination", "matrix")
    states = board.chosen_state(result.mdp.dynamics) or list(result.mdp.dynamics)
    board.heading(_TITLE)
    found = stages(board, result, attrgetter("values"))
    general, writer = found.general, _writer(board, found.general)
    pairs = pairs_of(general.mdp, states) if of == "Q" else []
    needed = {o.next_state for state, action in pairs for o in general.mdp.dynamics[state][action]}
    if method == "matrix":
        matrix_working(board, writer, general)
    else:
        writer.general()
        writer.state_policy()
        wanted = [state for state in general.mdp.dynamics if state in needed] if pairs else states
        writer.solver(general.values).solve(list(general.mdp.dynamics), wanted)
    if pairs:
        action_working(board, writer, general.values, general.Q.exact, pairs)
    board.heading(RESULT)
    name, keys = (writer.Q, pairs) if pairs else (writer.V, states)
    if of == "Q" or len(states) < len(general.mdp.dynamics) or not show_grid(board, general.mdp, general.values):
        _value_table(board, found, writer, of, keys)
    state_conditions(board, general.ranges)
    show_substitution(board, found, name, attrgetter(of), keys)


def action_working(board: Board, writer: Writer, values: Any, action_values: Any, pairs: Collection[Any]) -> None:
    """Each Q(s, a), one step ahead of the known state values."""
    notation = board.notation
    board.heading(ACTION_VALUES)
    ahead = notation.lookahead(notation.value("V", writer.mark, s_next), writer.is_joint)
    board.say(_ONE_STEP, equation(notation.value("Q", writer.mark, s, a), ahead))
    lines = []
    for pair in pairs:
        line = equation(writer.Q(pair), writer.lookahead(pair, writer.V))
        if all(size_of(values[o.next_state]) < _TABLE_UP_TO for o in writer.system.mdp.dynamics[pair[0]][pair[1]]):
            line = line.then("=", writer.lookahead(pair, lambda state: board.number(values[state])))
        lines.append(board.ending(line, action_values[pair]).box())
    board.say(_EACH_ACTION, *lines)


_SEE_ABOVE = Phrase("The closed forms are given above.", "各闭式解见上文。")


def _value_table(board: Board, found: Stages[Evaluation], writer: Writer, of: str, keys: Collection[Any]) -> None:
    table = getattr(found.general, of).exact
    if found.general.symbols and any(size_of(table[key]) > _TABLE_UP_TO for key in keys):
        board.say(_SEE_ABOVE)
    elif of == "V":
        header: list[Filling] = [STATE, board.notation.value("V", writer.mark, s)]
        board.table(header, ([label(state), board.cell(table[state])] for state in keys))
    else:
        header = [STATE, ACTION, board.notation.value("Q", pi, s, a)]
        board.table(header, ([*map(label, pair), board.cell(table[pair])] for pair in keys))


@data.register
def _data(result: Evaluation) -> dict[str, Any]:
    def tables(stage: Evaluation) -> dict[str, Any]:
        return {
            "V": table_data(stage.V),
            "Q": table_data(stage.Q),
            "conditions": condition_data(stage.ranges),
        }

    return point_data(result, tables)
