"""Greedy improvement, policy iteration and backward induction, written up."""

from collections.abc import Collection
from typing import Any

from symbellman.backups.systems import System
from symbellman.derivations.bellman import Writer, choice_cell
from symbellman.derivations.board import Board
from symbellman.derivations.choices import (
    action_list,
    actions_data,
    maximum_line,
    policy_data,
    show_action_values,
    show_choices,
)
from symbellman.derivations.evaluation import chosen_table, pairs_of
from symbellman.derivations.notation import STAR, a, indexed, k, label, s, s_next
from symbellman.derivations.points import state_given, table_data
from symbellman.derivations.registry import data, register
from symbellman.derivations.sweeps import columns, detailed, iterate, rule
from symbellman.derivations.words import AND_SO_ON, POLICY, RESULT, STATE
from symbellman.document.blocks import Filling, Phrase
from symbellman.document.terms import Glyph, Label, Symbol, Term, call, equation
from symbellman.exact.writing import code
from symbellman.model.labels import State
from symbellman.solvers.improvement import Greedy
from symbellman.solvers.induction import BackwardInduction
from symbellman.solvers.rounds import PolicyIteration, Round

_GREEDY = Phrase("Greedy improvement", "贪心改进")
_LOOK_AHEAD = Phrase(
    "Look one step ahead of the values, and take an action that does best:",
    "根据已有的价值向前看一步，选取最好的动作：",
)
_NUMBERS = Phrase("With the numbers put in:", "代入数值：")
_ITERATION = Phrase("Policy iteration", "策略迭代")
_METHOD = Phrase(
    "Each round evaluates the policy and then makes it greedy. An action is kept while it is among the best.",
    "每一轮先评估当前策略，再按贪心方式改进它。只要原来的动作仍是最优动作之一，就保留它。",
)
_ROUND = Phrase("Round {number}", "第 {number} 轮")
_EVALUATE = Phrase("Evaluate this policy:", "评估如下策略：")
_IMPROVING = Phrase("Improving the policy of round {number}", "改进第 {number} 轮的策略")
_COLUMNS = [STATE, POLICY, Phrase("Value", "价值"), Phrase("Greedy actions", "贪心动作")]
_CHANGES = Phrase("The policy changes in {states}.", "状态 {states} 的动作发生了改变。")
_IDLES = Phrase(
    "No single change helps, but waiting for ever earns 0, which is more. So the policy changes in {states}.",
    "单独改变任何一个动作都没有帮助，但永远等待可以得到 0，反而更好。因此状态 {states} 的动作发生了改变。",
)
_STABLE = Phrase("Nothing changes, so this policy is optimal.", "策略不再改变，所以它就是最优策略。")
_INDUCTION = Phrase("Backward induction", "逆向归纳")
_STEPS_LEFT = Phrase(
    "{value} is the best total with {steps} steps left. The best actions, in brackets, depend on the steps left.",
    "{value} 是还剩 {steps} 步时的最优总回报。括号中的最优动作随剩余步数而变化。",
)
_FROM_THE_END = Phrase("Work backwards from the end:", "从最后一步开始向前递推：")
_LEFT = Phrase("With {steps}:", "当 {steps} 时：")


def _look_ahead(board: Board, step: Greedy, states: Collection[State], mark: Term | None) -> None:
    notation, writer = board.notation, Writer(board, System(step.mdp, None))
    q = notation.value("Q", mark, s, a)
    ahead = notation.lookahead(notation.value("V", mark, s_next), writer.is_joint)
    board.say(_LOOK_AHEAD, equation(q, ahead), notation.greedy_rule(Glyph("′"), q))
    lines = []
    for pair in pairs_of(step.mdp, states):
        numbers = writer.lookahead(pair, lambda state: board.number(step.given[state]))
        lines.append(board.ending(equation(notation.entry("Q", mark, pair, True), numbers), step.action_values[pair]))
    board.say(_NUMBERS, *lines)


def _greedy(result: Greedy, board: Board, with_steps: bool) -> None:
    states = board.chosen_state(result.mdp.dynamics) or result.mdp.dynamics
    board.heading(_GREEDY)
    state_given(board, result)
    if with_steps:
        _look_ahead(board, result, states, None)
    show_action_values(board, result.mdp, call(Symbol("Q"), s, a), result.action_values, result.actions, states)


def _outcome(board: Board, step: Round, states: Collection[State]) -> None:
    values = step.evaluation.values
    rows = (
        [label(x), choice_cell(board, step.policy.weights[x]), board.figure(values[x]), action_list(step.actions[x])]
        for x in board.some(states)
    )
    board.table(_COLUMNS, rows)
    changed = [state for state, choice in step.policy.weights.items() if list(choice) != [step.improved[state]]]
    board.say(
        (_IDLES if step.idles else _CHANGES)(states=list(map(label, board.some(changed)))) if changed else _STABLE
    )


def _iteration(result: PolicyIteration, board: Board, with_steps: bool) -> None:
    mdp, of = result.mdp, chosen_table(board, result.mdp)
    states = board.chosen_state(mdp.dynamics) or mdp.dynamics
    board.heading(_ITERATION)
    state_given(board, result)
    board.say(_METHOD)
    for number, step in board.some(list(enumerate(result.rounds, 1)), 6):
        board.heading(_ROUND(number=number))
        if with_steps:
            writer = Writer(board, System(mdp, step.policy))
            board.say(_EVALUATE)
            board.table(_COLUMNS[:2], ([label(x), choice_cell(board, c)] for x, c in step.policy.weights.items()))
            writer.solver(step.evaluation.values).solve(list(mdp.dynamics), mdp.dynamics)
            board.heading(_IMPROVING(number=number))
            _look_ahead(board, step.improvement, states, writer.mark)
        _outcome(board, step, states)
    board.heading(RESULT)
    if of == "Q":
        show_action_values(board, mdp, board.notation.value("Q", STAR, s, a), result.Q.exact, result.actions, states)
    else:
        name, head = Writer(board, System(mdp, None)).V, board.notation.value("V", STAR, s)
        show_choices(board, mdp, name, head, result.V.exact, result.actions, states)


def _induction(result: BackwardInduction, board: Board, with_steps: bool) -> None:
    states, rounds = board.chosen_state(result.mdp.dynamics) or result.mdp.dynamics, result.rounds
    board.heading(_INDUCTION)
    state_given(board, result)
    board.say(_STEPS_LEFT(value=indexed("V", k), steps=k))
    if with_steps:
        writer, shown = Writer(board, result.sweeps.system), detailed(len(rounds), len(states))
        board.say(_FROM_THE_END, rule(board, writer, in_place=False))
        for left in shown:
            step = rounds[left]
            lines = (
                maximum_line(board, writer, iterate(left, x), x, step.given, step.action_values, step.values[x])
                for x in states
            )
            board.say(_LEFT(steps=equation(k, Label(str(left)))), *lines)
        if len(shown) < len(rounds):
            board.say(AND_SO_ON)
        board.heading(RESULT)
    lefts = columns(board, list(rounds))
    header: list[Filling] = [STATE, *(indexed("V", left) for left in lefts)]
    cell = Phrase("{value} ({actions})", "{value}（{actions}）")
    rows: list[list[Filling]] = [
        [
            label(x),
            *(cell(value=board.cell(rounds[n].values[x]), actions=action_list(rounds[n].actions[x])) for n in lefts),
        ]
        for x in board.some(states)
    ]
    board.table(header, rows)


register(Greedy, _greedy)
register(PolicyIteration, _iteration)
register(BackwardInduction, _induction)


@data.register
def _greedy_data(result: Greedy) -> dict[str, Any]:
    return {**_choice_data(result), "policy": policy_data(result.policy)}


def _choice_data(step: Greedy | Round | PolicyIteration | BackwardInduction) -> dict[str, Any]:
    return {"V": table_data(step.V), "Q": table_data(step.Q), "actions": actions_data(step.actions)}


@data.register
def _iteration_data(result: PolicyIteration) -> dict[str, Any]:
    rounds = [
        {
            "policy": {str(x): {str(y): code(p) for y, p in c.items()} for x, c in step.policy.weights.items()},
            **_choice_data(step),
        }
        for step in result.rounds
    ]
    return {**_choice_data(result), "policy": policy_data(result.policy), "rounds": rounds}


@data.register
def _induction_data(result: BackwardInduction) -> dict[str, Any]:
    return {**_choice_data(result), "rounds": {str(left): _choice_data(step) for left, step in result.rounds.items()}}
