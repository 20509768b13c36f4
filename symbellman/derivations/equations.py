"""The unsolved Bellman equations, written up."""

from typing import Any

from symbellman.derivations.bellman import Writer
from symbellman.derivations.board import Board
from symbellman.derivations.registry import data, register
from symbellman.document.blocks import Phrase
from symbellman.document.terms import equation
from symbellman.solvers.equations import Equations

_EXPECTATION = Phrase("Bellman expectation equations", "贝尔曼期望方程")
_OPTIMALITY = Phrase("Bellman optimality equations", "贝尔曼最优方程")
_PUT_IN = Phrase("With this model's numbers:", "代入本模型的数值：")


def _write(result: Equations, board: Board, with_general: bool) -> None:
    system = result.system
    writer, states = Writer(board, system), board.chosen_state(system.mdp.dynamics)
    keys = [key for key in system.keys if not states or (key if system.of == "V" else key[0]) in states]
    board.heading(_OPTIMALITY if system.policy is None else _EXPECTATION)
    if with_general:
        writer.general()
        writer.state_policy()
        board.say(_PUT_IN)
    board.show(equation(writer.name(key), writer.written(key, writer.name)) for key in board.some(keys))


register(Equations, _write)


@data.register
def _data(result: Equations) -> dict[str, Any]:
    from symbellman.exact.symbolic import readable

    return {
        "equations": list(map(readable, result)),
        "unknowns": list(map(readable, result.unknowns.values())),
    }
