"""Best actions and best policies: plain tuples and dicts that also know what else would be right."""

from collections.abc import Iterable, Mapping
from typing import Any

from symbellman.exact.scalars import Scalar
from symbellman.model.labels import Action, State
from symbellman.model.mdp import MDP


class Tied(tuple[Action, ...]):
    """Every best action of a state, in the model's order. As an answer, the order does not matter."""

    __slots__ = ()


class Choices(dict[State, Any]):
    """state → its `Tied` actions, or → one of them if `is_policy`.

    `optimum` holds the values that a policy must attain, where taking tied actions is not enough.
    """

    mdp: MDP
    ties: Mapping[State, Tied]
    optimum: Mapping[State, Scalar] | None
    is_policy: bool

    def __getitem__(self, state: State) -> Any:
        entry = super().__getitem__(state)
        if (kind := _CHOSEN.get(type(entry))) is not None:
            entry = kind(entry)
            entry.policy, entry.state = self, state
        return entry


class Chosen:
    """`policy[state]`: a label like any other, which also knows its policy, so that a tied action can pass."""

    policy: Choices
    state: State

    def __reduce__(self) -> tuple[Any, ...]:
        label = self.policy.get(self.state)
        return type(label), (label,)


_CHOSEN: dict[type, type] = {kind: type("Chosen", (Chosen, kind), {}) for kind in (str, int, tuple)}


def choices(
    mdp: MDP,
    ties: Mapping[State, Iterable[Action]],
    policy: Mapping[State, Action] | None = None,
    optimum: Mapping[State, Scalar] | None = None,
) -> tuple[Choices, Choices]:
    """A result's `actions` and its `policy`, which by default takes the first tied action."""
    tied = {state: Tied(actions) for state, actions in ties.items()}
    pair = Choices(tied), Choices(policy or {state: actions[0] for state, actions in tied.items()})
    for is_policy, table in enumerate(pair):
        vars(table).update(mdp=mdp, ties=tied, optimum=optimum, is_policy=bool(is_policy))
    return pair
