"""The default display of a large result against the solve that made it, and how a full export grows."""

import symbellman as sb

from .episodes import episodes
from .harness import Case
from .workloads import corridor, grid


def evaluation(workload, gamma=None):
    return lambda: sb.evaluate(sb.MDP(*workload[:2], gamma), workload[2])


RESULTS = {
    "`grid(20)` in γ": lambda seed: evaluation(grid(20, seed)),
    "`grid(32)` at γ = 9/10": lambda seed: evaluation(grid(32, seed), "9/10"),
    "`corridor(12)`": lambda seed: evaluation(corridor(12, seed)),
    "the optimum of `grid(20)`": lambda seed: lambda: sb.optimize(sb.MDP(*grid(20, seed)[:2], "9/10")),
    "the regimes of `grid(6)`": lambda seed: lambda: sb.regimes(sb.MDP(*grid(6, seed)[:2])),
    "Monte Carlo on 10,000 episodes": lambda seed: (lambda log: lambda: sb.monte_carlo(log, 0.9))(
        episodes(10_000, 20, seed)
    ),
}


def displaying(solver):
    return lambda seed: solver(seed)().__repr__


def exporting(side):
    return lambda seed: (lambda result: lambda: sb.explain(result).latex())(evaluation(grid(side, seed))())


CASES = [
    *(Case(f"Displaying {name}", displaying(solver), {"solving it": solver}, 1) for name, solver in RESULTS.items()),
    *(Case(f"Full LaTeX working of `grid({side})` in γ", exporting(side)) for side in (7, 14)),
]
