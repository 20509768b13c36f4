"""One table of a result, such as its V, on its own."""

from typing import Any

from symbellman.derivations.board import Board
from symbellman.derivations.points import table_data
from symbellman.derivations.registry import data, summary, working
from symbellman.errors import SymbellmanError
from symbellman.model.values import Values


@summary.register
def _summary(table: Values, board: Board) -> None:
    board.values(lambda key: board.notation.entry(table.name, None, key, table.by_action), table.exact, table)


@working.register
def _working(table: Values, board: Board) -> None:
    raise SymbellmanError(f'explain takes the whole result, not its .{table.name}; choose a table with of="Q"')


@data.register
def _data(table: Values) -> dict[str, Any]:
    return {table.name: table_data(table)}
