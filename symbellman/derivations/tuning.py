"""The best value of a policy's parameter, written up."""

from typing import Any

from symbellman.backups.systems import System
from symbellman.derivations.bellman import Writer
from symbellman.derivations.board import Board
from symbellman.derivations.registry import data, summary, working
from symbellman.derivations.roots import PointNames
from symbellman.derivations.words import RESULT
from symbellman.document.blocks import Phrase
from symbellman.document.terms import Glyph, Relation, Script, Symbol, Term, call, equation
from symbellman.exact.forms import rounding
from symbellman.exact.points import Point
from symbellman.exact.scalars import Scalar, derivative
from symbellman.exact.writing import code
from symbellman.solvers.tuning import BestParameter

_TITLE = Phrase("The best value of {parameter}", "参数 {parameter} 的最优取值")
_OBJECTIVE = Phrase("The value at the start is:", "起始状态的价值为：")
_MAXIMISING = Phrase("Maximising", "求最大值")
_SLOPE = Phrase("Its derivative is:", "它的导数为：")
_CANDIDATES = Phrase(
    "The maximum lies where the derivative is 0, or at an end of the interval where the value is finite:",
    "最大值只能在导数为 0 处，或在价值有限的区间端点处取得：",
)
_BEST = Phrase("It is greatest at:", "它在下列位置取得最大值：")
_J = Symbol("J")


def _objective(result: BestParameter, board: Board, writer: Writer) -> None:
    mean = writer.reading.expectation([(p, writer.V(state)) for state, p in result.start.items()])
    board.say(_OBJECTIVE, equation(call(_J, Symbol(result.parameter)), mean, board.number(result.objective)))


def _value_at(board: Board, names: PointNames, point: Point, value: Scalar) -> Relation:
    name: Term = call(_J, names.term(point))
    return board.ending(name, value) if point.has_short_form else Relation(name, (rounding(value, board.places),))


def _answer(result: BestParameter, board: Board, names: PointNames) -> None:
    best = [names.located(point).box() for point, _ in result.winners]
    board.say(_BEST, *best, _value_at(board, names, *result.winners[0]))
    names.define()


@summary.register
def _summary(result: BestParameter, board: Board) -> None:
    board.heading(_TITLE(parameter=Symbol(result.parameter)))
    _objective(result, board, Writer(board, System(result.evaluation.mdp, result.evaluation.policy)))
    _answer(result, board, PointNames(board, result.parameter))


@working.register
def _working(result: BestParameter, board: Board) -> None:
    evaluation, parameter, names = result.evaluation, Symbol(result.parameter), PointNames(board, result.parameter)
    writer, dynamics = Writer(board, System(evaluation.mdp, evaluation.policy)), evaluation.mdp.dynamics
    board.heading(_TITLE(parameter=parameter))
    writer.general()
    writer.solver(evaluation.values).solve(list(dynamics), [state for state in result.start if state in dynamics])
    board.heading(_MAXIMISING)
    _objective(result, board, writer)
    slope = board.number(derivative(result.objective, result.parameter))
    board.say(_SLOPE, equation(call(Script(_J, above=Glyph("′")), parameter), slope))
    board.say(_CANDIDATES, *(_value_at(board, names, *candidate) for candidate in result.candidates))
    names.define()
    board.heading(RESULT)
    _answer(result, board, names)


@data.register
def _data(result: BestParameter) -> dict[str, Any]:
    points = [code(point.value) for point, _ in result.winners]
    found = {"parameter": result.parameter, "objective": code(result.objective), "best": points[0]}
    return {**found, "maximizers": points, "value": code(result.winners[0][1])}
