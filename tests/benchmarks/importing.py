"""Taking a model from where it is kept: a Gymnasium environment, and tables of growing length."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import symbellman as sb

from .harness import Case
from .workloads import garnet

GAMMA = 0.9


def _taxi():
    import gymnasium

    return gymnasium.make(next(name for name in gymnasium.registry if name.startswith("Taxi")))


def our_taxi(_):
    env = _taxi()
    return lambda: dict(sb.optimize(sb.from_gymnasium(env, GAMMA)).V)


def their_taxi(_):
    """The arrays are made beforehand, and only the solver is timed."""
    from mdptoolbox.mdp import PolicyIteration

    P, R = sb.to_arrays(sb.from_gymnasium(_taxi()), "pymdptoolbox")
    return lambda: PolicyIteration(P, R, GAMMA).run()


def loading(count, seed):
    rows, _, _ = garnet(count // 6, seed)
    folder = TemporaryDirectory()
    with Path(folder.name, "model.csv").open("w", encoding="utf-8") as file:
        file.write("state,action,next_state,probability,reward\n")
        file.writelines(",".join(row) + "\n" for row in rows)
    return lambda: sb.load(Path(folder.name, "model.csv"))


CASES = [
    Case("Taxi, imported and solved exactly", our_taxi, {"pymdptoolbox policy iteration": their_taxi}, 2),
    *(Case(f"Loading a CSV of {count:,} rows", partial(loading, count)) for count in (25_000, 100_000, 400_000)),
]
