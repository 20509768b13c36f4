"""Our whole call, from rows to every optimal value as a sympy expression, against Storm's solve alone."""

from functools import partial

import symbellman as sb

from . import peers
from .closed_forms import peer
from .harness import Case
from .workloads import garnet, grid


def optimizing(name, family, ratio):
    def prepare(seed):
        rows, terminal, _ = family(seed)
        return lambda: dict(sb.optimize(sb.MDP(rows, terminal, "9/10")).V)

    return Case(
        f"`optimize` on {name} at γ = 9/10", prepare, {"Storm": peer(peers.storm_optimal, family, "9/10")}, ratio, 1024
    )


def all_regimes(seed):
    rows, terminal, _ = grid(6, seed)
    return lambda: sb.regimes(sb.MDP(rows, terminal)).breakpoints


CASES = [
    optimizing("`grid(20)`", partial(grid, 20), 5),
    optimizing("`garnet(200)`", partial(garnet, 200), 20),
    Case("All regimes of `grid(6)`", all_regimes, {"Storm, one policy": peer(peers.storm, partial(grid, 6))}, 1),
]
