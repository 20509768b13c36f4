"""Greedy improvement: the best actions one step ahead of given values."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from symbellman.errors import located
from symbellman.exact.atoms import Substitution
from symbellman.exact.reading import Reader, Spelling
from symbellman.exact.scalars import ZERO, Scalar, name_order, symbols_in
from symbellman.model.choices import choices
from symbellman.model.labels import Action, State, place
from symbellman.model.mdp import MDP
from symbellman.model.policy import require_mdp
from symbellman.model.values import Values
from symbellman.solvers.evaluation import action_values
from symbellman.solvers.optimization import ModelResult
from symbellman.solvers.sweeps import reading_for, values_for


@dataclass(frozen=True, repr=False, eq=False)
class Greedy(ModelResult):
    """One step ahead of `given` values: `Q`, its maximum `V`, every best action and a `policy` of the first."""

    topic = "improvement"
    given: Mapping[State, Scalar]
    written: Spelling
    action_values: Mapping[tuple[State, Action], Scalar]
    values: Mapping[State, Scalar]
    actions: Mapping[State, tuple[Action, ...]]
    policy: Mapping[State, Action]

    @property
    def spelling(self) -> Spelling:
        return self.written

    @property
    def symbols(self) -> tuple[str, ...]:
        return tuple(sorted({*self.mdp.symbols, *symbols_in(self.given.values())}, key=name_order))

    @cached_property
    def V(self) -> Values:
        return Values("V", self.values, self.spelling, self)

    @cached_property
    def Q(self) -> Values:
        return Values("Q", self.action_values, self.spelling, self, by_action=True)

    def recomputed(self, values: Mapping[str, Scalar], spelling: Spelling) -> Greedy:
        put = Substitution(values)
        return greedy_on(self.mdp.substituted(values, spelling), {s: put(v) for s, v in self.given.items()}, spelling)


def greedy(mdp: MDP, values: object) -> Greedy:
    """π′(s) = argmax_a Σ p(s′, r|s, a)(r + γV(s′)) for given values V, in which a missing state is 0.

    >>> mdp = MDP([("s", "stay", "s", 1, 2), ("s", "quit", "end", 1, 3)], ["end"], gamma=0.5)
    >>> greedy(mdp, {"s": 2}).actions["s"]
    ('stay', 'quit')
    """
    require_mdp(mdp)
    read = Reader(mdp.spelling)
    return greedy_on(mdp, values_for(mdp, values, read), read.spelling)


def greedy_on(mdp: MDP, given: Mapping[State, Scalar], spelling: Spelling) -> Greedy:
    """`greedy`, for values that have been read."""
    reading, q = reading_for(mdp), action_values(mdp, given)
    values, actions = {}, {}
    for state, available in mdp.dynamics.items():
        with located(f"in {place(state)}"):
            values[state] = reading.max([q[state, action] for action in available])
        actions[state] = tuple(action for action in available if q[state, action] == values[state])
    return Greedy(mdp, given, spelling, dict(q), values | dict.fromkeys(mdp.terminal, ZERO), *choices(mdp, actions))
