"""Batch TD(0), written up: the model that the episodes suggest, its values, and Monte Carlo's beside them."""

from typing import Any

from symbellman.backups.systems import System
from symbellman.derivations.bellman import Writer
from symbellman.derivations.board import Board
from symbellman.derivations.documents import load_topic
from symbellman.derivations.episodes import opening
from symbellman.derivations.notation import label
from symbellman.derivations.points import table_data
from symbellman.derivations.registry import data, register, summary
from symbellman.derivations.words import RESULT, STATE
from symbellman.document.blocks import Filling, Phrase
from symbellman.exact.writing import code
from symbellman.learning.batches import BatchTD

_TITLE = Phrase("Batch TD(0)", "批量 TD(0)")
_MODEL = Phrase(
    "Replayed for ever on the same episodes, TD(0) converges to the exact values of the maximum-likelihood "
    "model, in which each probability is a frequency in the episodes.",
    "在同一批轨迹上反复运行 TD(0)，会收敛到极大似然模型的精确价值；该模型中的每个概率就是轨迹中相应的频率。",
)
_MONTE_CARLO = Phrase("Batch Monte Carlo", "批量蒙特卡洛")


def _write(result: BatchTD, board: Board, with_steps: bool) -> None:
    evaluation = result.evaluation
    states = board.chosen_state(result.V) or list(result.V)
    opening(board, _TITLE, result)
    if with_steps:
        board.say(_MODEL)
        load_topic(result.mdp)
        summary(result.mdp, board)
        writer = Writer(board, System(result.mdp, evaluation.policy))
        writer.general()
        writer.solver(evaluation.values).solve(list(result.V), states)
        board.heading(RESULT)
    tables = [result.V, *([result.monte_carlo.V] if result.monte_carlo else [])]
    header: list[Filling] = [STATE, _TITLE, _MONTE_CARLO]
    board.table(
        header[: 1 + len(tables)],
        ([label(x), *(board.figure(table.exact[x]) for table in tables)] for x in board.some(states)),
    )


register(BatchTD, _write)


@data.register
def _data(result: BatchTD) -> dict[str, Any]:
    rows = [
        [str(s), a and str(a), str(to), code(p), code(r)]
        for s, row in result.mdp.dynamics.items()
        for a, outcomes in row.items()
        for to, p, r in outcomes
    ]
    return {
        "V": table_data(result.V),
        "monte_carlo": result.monte_carlo and table_data(result.monte_carlo.V),
        "rows": rows,
    }
