"""A finite Markov decision process with full dynamics p(s′, r | s, a)."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple, TypeAlias

from symbellman.document.display import Displayed
from symbellman.errors import SymbellmanError, TooLargeError, located, shortened, suggestion
from symbellman.exact.atoms import Substitution
from symbellman.exact.reading import Reader, Spelling, check_distinct, named_values, read_assignment
from symbellman.exact.scalars import ZERO, Ratio, Scalar, symbols_in
from symbellman.model.distributions import check_discount, fault_in
from symbellman.model.labels import Action, State, check_distinct_text, place
from symbellman.model.layouts import Layout, layout_of

MAX_ROWS = 2_000_000
# The terminal state that a builder adds when an episode can end without reaching one.
END = "end"


class Outcome(NamedTuple):
    """One thing that can follow an action. The reward belongs to the transition."""

    next_state: State
    probability: Scalar
    reward: Scalar


Dynamics: TypeAlias = Mapping[State, Mapping[Action, Sequence[Outcome]]]


class MDP(Displayed):
    """A model from rows of (state, action, next state, probability, reward).

    Rows of four, without the action, make a reward process. Each number may be an integer, a
    `Fraction`, a float, typed text such as `"1 - p"` or a sympy expression. `terminal` states are
    worth 0 and have no rows. Without `gamma`, the discount stays the symbol γ. With a `layout`,
    rows of states with `None` for a wall, results are shown as a grid.

    >>> mdp = MDP([("in", "stay", "in", "2/3", 4), ("in", "stay", "end", "1/3", 4),
    ...            ("in", "quit", "end", 1, "r")], terminal=["end"])
    >>> mdp.states, mdp.actions["in"], mdp.symbols
    (('in', 'end'), ('stay', 'quit'), ('gamma', 'r'))

    `dynamics` and `discount` hold the values in the form that the algorithms compute with.
    """

    topic = "models"
    dynamics: Dynamics
    discount: Scalar
    terminal: tuple[State, ...]
    states: tuple[State, ...]
    spelling: Spelling
    layout: Layout | None = None

    def __init__(
        self,
        rows: Iterable[Sequence[Any]],
        terminal: Iterable[State] = (),
        gamma: object = None,
        *,
        layout: Layout | Sequence[Sequence[State]] | None = None,
        spelling: Spelling | None = None,
    ) -> None:
        read = Reader(spelling)
        discount = read.discount(gamma)
        ends = terminal_states(terminal)
        self._freeze(_read_rows(rows, ends, read), ends, discount, read.spelling)
        check_distinct_text(self.states, "states")
        check_distinct_text({action: None for actions in self.dynamics.values() for action in actions}, "actions")
        check_distinct(self.symbols)
        if layout is not None:
            vars(self)["layout"] = laid_out = layout if isinstance(layout, Layout) else layout_of(layout)
            laid_out.check(self.actions, self.dynamics)
        if "gamma" in self.symbols and "gamma" not in symbols_in([discount]):
            # A γ inside a reward or a probability is the same γ as the discount.
            fixed = self.substituted({"gamma": discount})
            vars(self).update(vars(fixed), symbols=fixed.symbols)

    def _freeze(self, dynamics: Dynamics, terminal: tuple[State, ...], discount: Scalar, spelling: Spelling) -> None:
        check_discount(discount)
        frozen = {}
        for state, actions in dynamics.items():
            for action, outcomes in actions.items():
                if fault := fault_in([outcome.probability for outcome in outcomes]):
                    raise SymbellmanError(f"the outcomes of {place(state, action)} {fault}", (state, action))
            frozen[state] = MappingProxyType(
                {action: tuple([o for o in outcomes if o.probability]) for action, outcomes in actions.items()}
            )
        vars(self).update(
            dynamics=MappingProxyType(frozen),
            terminal=terminal,
            states=(*frozen, *terminal),
            discount=discount,
            spelling=spelling,
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("an MDP cannot be changed; make a new one, or use .at()")

    def __reduce__(self) -> tuple[Any, ...]:
        plain = {state: dict(actions) for state, actions in self.dynamics.items()}
        return _assembled, (plain, self.terminal, self.discount, self.spelling, self.layout)

    @cached_property
    def actions(self) -> Mapping[State, tuple[Action, ...]]:
        """Each state's actions, in order. A reward process has the one action `None`."""
        return MappingProxyType({state: tuple(self.dynamics.get(state, ())) for state in self.states})

    @cached_property
    def has_actions(self) -> bool:
        return any(action is not None for actions in self.dynamics.values() for action in actions)

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        """The names of the free symbols."""
        values = [v for outcome in self.outcomes() for v in outcome[1:] if isinstance(v, Ratio)]
        return symbols_in([self.discount, *values])

    @property
    def gamma(self) -> Any:
        """The discount, as a sympy expression."""
        return self.spelling.expression(self.discount)

    @property
    def rows(self) -> list[tuple[State, Action, State, Any, Any]]:
        """The rows, with sympy expressions for their numbers."""
        return [
            (state, action, next_state, self.spelling.expression(p), self.spelling.expression(reward))
            for state, actions in self.dynamics.items()
            for action, outcomes in actions.items()
            for next_state, p, reward in outcomes
        ]

    def outcomes(self) -> Iterable[Outcome]:
        return (o for actions in self.dynamics.values() for outcomes in actions.values() for o in outcomes)

    def is_indifferent(self, state: State) -> bool:
        """Whether every action of the state has the same outcomes, so that the choice cannot matter."""
        first, *others = self.dynamics[state].values()
        return all(merged(outcomes) == merged(first) for outcomes in others)

    def at(self, values: Mapping[Any, object] | None = None, /, **named: object) -> MDP:
        """The model with values in place of some or all symbols."""
        read = Reader(self.spelling)
        return self.substituted(read_assignment(named_values(values, named), self.symbols, read), read.spelling)

    def substituted(self, values: Mapping[str, Scalar], spelling: Spelling | None = None) -> MDP:
        """`at`, for values that have been read."""
        put = Substitution(values)
        dynamics: dict[State, dict[Action, list[Outcome]]] = {state: {} for state in self.dynamics}
        for state, actions in self.dynamics.items():
            for action, outcomes in actions.items():
                try:
                    dynamics[state][action] = [Outcome(to, put(p), put(reward)) for to, p, reward in outcomes]
                except SymbellmanError as error:
                    raise type(error)(f"an outcome of {place(state, action)} has no value: {error}") from None
        return _assembled(dynamics, self.terminal, put(self.discount), spelling or self.spelling, self.layout)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MDP) and self._meaning() == other._meaning()

    def __hash__(self) -> int:
        return hash(frozenset(self.states))

    def _meaning(self) -> tuple[object, ...]:
        laws = {(s, a): merged(outcomes) for s, acts in self.dynamics.items() for a, outcomes in acts.items()}
        return laws, set(self.terminal), self.discount


def _assembled(
    dynamics: Dynamics, terminal: tuple[State, ...], discount: Scalar, spelling: Spelling, layout: Layout | None = None
) -> MDP:
    mdp = object.__new__(MDP)
    vars(mdp)["layout"] = layout
    mdp._freeze(dynamics, terminal, discount, spelling)
    return mdp


def merged(outcomes: Iterable[Outcome]) -> dict[tuple[State, Scalar], Scalar]:
    """The probability of each distinct (next state, reward)."""
    law: dict[tuple[State, Scalar], Scalar] = {}
    for next_state, probability, reward in outcomes:
        law[next_state, reward] = law.get((next_state, reward), ZERO) + probability
    return law


def terminal_states(terminal: Iterable[State] | None) -> tuple[State, ...]:
    """The states in a user's `terminal`: one name, or any collection."""
    try:
        states = [terminal] if isinstance(terminal, str) else [] if terminal is None else terminal
        return tuple(dict.fromkeys(sorted(states, key=str) if isinstance(states, set | frozenset) else states))
    except TypeError:
        raise SymbellmanError(f"terminal is {shortened(repr(terminal))}; it must be a list of states") from None


def _read_rows(rows: Iterable[Sequence[Any]], terminal: tuple[State, ...], read: Reader) -> Dynamics:
    if isinstance(rows, str | Mapping) or not isinstance(rows, Iterable):
        raise SymbellmanError(f"an MDP is made from a list of rows, each {_ROW}; to read a file, use load()")
    dynamics: dict[State, dict[Action, list[Outcome]]] = {}
    first_rows: dict[State, tuple[int, State, Action]] = {}
    for index, row in enumerate(rows):
        if index >= MAX_ROWS:
            raise TooLargeError(f"the model has more rows than the limit of {MAX_ROWS:,}")
        try:
            if isinstance(row, str | Mapping):
                raise TypeError
            state, action, next_state, probability, reward = (row[0], None, *row[1:]) if len(row) == 4 else row
            outcomes = dynamics.setdefault(state, {}).setdefault(action, [])
            if next_state not in first_rows:
                first_rows[next_state] = index, state, action
        except (TypeError, ValueError):
            message = f"row {index + 1} is {shortened(repr(row))}; a row is {_ROW}, with hashable labels"
            raise SymbellmanError(message, index) from None
        try:
            outcomes.append(Outcome(next_state, read(probability), read(reward)))
        except SymbellmanError:
            with located(place(state, action), index):
                raise
    _check_states(dynamics, terminal, first_rows)
    return dynamics


_ROW = "(state, action, next state, probability, reward)"


def _check_states(
    dynamics: Dynamics, terminal: tuple[State, ...], first_rows: Mapping[State, tuple[int, State, Action]]
) -> None:
    if not dynamics:
        raise SymbellmanError(f"the model has no rows; give at least one {_ROW}")
    for state in terminal:
        if state in dynamics:
            raise SymbellmanError(
                f"{place(state)} is terminal but has actions; remove its rows, or take it out of terminal "
                "to make it an absorbing state",
                ("terminal",),
            )
    ends = set(terminal)
    for next_state, (index, state, action) in first_rows.items():
        if next_state not in dynamics and next_state not in ends:
            close = suggestion(next_state, [*dynamics, *terminal])
            raise SymbellmanError(
                f"{place(state, action)} leads to {shortened(repr(next_state))}, which has no actions and is not "
                f"terminal; list it under terminal{f', or {close}' if close.endswith('?') else ' or give it rows'}",
                index,
            )
    for state, actions in dynamics.items():
        if None in actions and len(actions) > 1:
            raise SymbellmanError(f"{place(state)} has rows both with and without an action; a row is {_ROW}")
