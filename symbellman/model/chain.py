"""The Markov reward process that a policy makes of an MDP: P_π and r_π."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from symbellman.exact.graphs import components
from symbellman.exact.scalars import ZERO, Scalar
from symbellman.model.labels import Action, State
from symbellman.model.mdp import MDP
from symbellman.model.rows import Outcome


@dataclass(frozen=True)
class Chain:
    """Sparse rows of P_π and the entries of r_π, over the states that are not terminal.

    `exits[i]` is the probability that the next state is terminal.
    """

    states: Sequence[State]
    matrix: Sequence[Mapping[int, Scalar]]
    rewards: Sequence[Scalar]
    exits: Sequence[Scalar]

    @cached_property
    def blocks(self) -> list[list[int]]:
        """The sets of states that lead to each other, each after all that it leads to."""
        return components(self.matrix)

    @cached_property
    def closed_classes(self) -> list[list[int]]:
        """The blocks that the process never leaves."""
        return [block for block in self.blocks if self._is_closed(set(block))]

    def _is_closed(self, block: set[int]) -> bool:
        return all(not self.exits[i] and block.issuperset(self.matrix[i]) for i in block)


def chain_of(mdp: MDP, weights: Mapping[State, Mapping[Action, Scalar]]) -> Chain:
    """P_π(s, s′) = Σ_a π(a|s) p(s′|s, a) and r_π(s) = Σ_a π(a|s) r(s, a)."""
    index = {state: i for i, state in enumerate(mdp.dynamics)}
    matrix, rewards, exits = [], [], []
    for state, actions in mdp.dynamics.items():
        row: dict[int, Scalar] = {}
        reward: Scalar = ZERO
        for action, weight in weights[state].items():
            successors, expected = one_step(actions[action], index)
            reward = reward + weight * expected
            for j, p in successors.items():
                row[j] = row[j] + weight * p if j in row else weight * p
        exits.append(row.pop(END, ZERO))
        matrix.append({j: p for j, p in row.items() if p})
        rewards.append(reward)
    return Chain(list(index), matrix, rewards, exits)


END = -1


def one_step(outcomes: Sequence[Outcome], index: Mapping[State, int]) -> tuple[dict[int, Scalar], Scalar]:
    """An action's p(s′|s, a) by the next state's index (`END` if terminal), and its r(s, a)."""
    successors: dict[int, Scalar] = {}
    reward: Scalar = ZERO
    for next_state, p, paid in outcomes:
        j = index.get(next_state, END)
        successors[j] = successors[j] + p if j in successors else p
        if paid:
            reward = reward + p * paid
    return successors, reward
