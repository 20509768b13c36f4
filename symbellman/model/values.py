"""The tables that results hand to users: sympy values, each made when it is first read."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextvars import ContextVar
from typing import Any

from symbellman.document.display import Displayed
from symbellman.errors import SymbellmanError, UnknownKeyError, located, shortened, suggestion
from symbellman.exact.reading import Reader, Spelling
from symbellman.exact.scalars import ZERO, Scalar
from symbellman.model.distributions import check_probabilities
from symbellman.model.labels import State, place


class Lazy(Mapping[Any, Scalar]):
    """A table whose entries are computed on first use."""

    def __init__(self, keys: Collection[Any], compute: Callable[[Any], Scalar]) -> None:
        self._keys, self._compute = dict.fromkeys(keys), compute
        self._done: dict[Any, Scalar] = {}

    def __getitem__(self, key: Any) -> Scalar:
        if key not in self._done:
            if key not in self._keys:
                raise KeyError(key)
            self._done[key] = self._compute(key)
        return self._done[key]

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[Any]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


class Values(Displayed, Mapping[Any, Any]):
    """state → value, or (state, action) → value if `by_action`.

    `name` is the table's letter, such as V. `source` is the result that it belongs to.
    """

    topic = "tables"

    def __init__(
        self,
        name: str,
        exact: Mapping[Any, Scalar],
        spelling: Spelling,
        source: object = None,
        by_action: bool = False,
    ) -> None:
        self.name, self.exact, self.spelling = name, exact, spelling
        self.source, self.by_action = source, by_action
        self._converted: dict[Any, Any] = {}

    def __getitem__(self, key: Any) -> Any:
        if key not in self._converted:
            if key not in self.exact:
                raise UnknownKeyError(f"{self.name} has no entry {shortened(repr(key))}; {suggestion(key, self)}")
            self._converted[key] = self.spelling.expression(self.exact[key])
        _last_read.set((self, key))
        return self._converted[key]

    def __contains__(self, key: object) -> bool:
        return key in self.exact

    def __iter__(self) -> Iterator[Any]:
        return iter(self.exact)

    def __len__(self) -> int:
        return len(self.exact)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "exact": dict(self.exact), "_converted": {}}

    def decimals(self, digits: int = 15) -> dict[Any, Any]:
        """Each value as an mpmath number with that many significant digits."""
        from symbellman.exact.symbolic import to_decimal

        return {key: to_decimal(value, digits) for key, value in self.exact.items()}


_last_read: ContextVar[tuple[Values, Any] | None] = ContextVar("last_read", default=None)


def entry_of(expression: object) -> tuple[Values, Any] | None:
    """The table and key that a value was just read from.

    A sympy number cannot carry its source, but `check(answer, result.V[s])` needs it to look for slips.
    """
    last = _last_read.get()
    return last if last is not None and last[0][last[1]] is expression else None


def read_table(given: object, keys: Collection[Any], read: Reader, subject: str) -> dict[Any, Scalar]:
    """A user's table of values for some of `keys`."""
    if isinstance(given, Values):
        given = given.exact
    if not isinstance(given, Mapping):
        raise SymbellmanError(f"{subject} must be a table such as {{state: value}}, not {shortened(repr(given))}")
    table = {}
    for key, value in given.items():
        if key not in keys:
            raise SymbellmanError(f"there is no {place(key)}, which {subject} names; {suggestion(key, keys)}")
        with located(f"{subject}, at {shortened(repr(key))}"):
            table[key] = read(value)
    return table


def read_initial(
    given: object, keys: Collection[Any], ended: Collection[Any], read: Reader, subject: str = "the initial values"
) -> dict[Any, Scalar]:
    """A value for each key: 0 unless a table, or one number for all, says otherwise. `ended` keys stay 0."""
    table: dict[Any, Scalar] = dict.fromkeys([*keys, *ended], ZERO)
    if isinstance(given, Mapping):
        table |= read_table(given, table, read, subject)
    elif given is not None:
        with located(subject):
            table |= dict.fromkeys(keys, read(given))
    for key in ended:
        if table[key]:
            raise SymbellmanError(
                f"{subject} give the terminal {place(key)} a value, but it is always worth 0; "
                "pay that amount as the reward for entering it"
            )
    return table


def read_start(start: object, states: Collection[State], read: Reader) -> dict[State, Scalar]:
    """A start distribution, from one state or from {state: probability}."""
    given = {start: 1} if isinstance(start, Hashable) and not isinstance(start, Mapping) else start
    distribution = read_table(given, states, read, "the start")
    check_probabilities(list(distribution.values()), "the start probabilities", ("start",))
    return {state: p for state, p in distribution.items() if p}
