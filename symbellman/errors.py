"""The errors that a user's input can cause."""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice


class SymbellmanError(ValueError):
    """The base of every error that a user's input causes.

    `part` says which part of the input is at fault, so that a file reader can add its line.
    """

    def __init__(self, message: str, part: Hashable = None) -> None:
        super().__init__(message)
        self.part = part


class UnreadableError(SymbellmanError):
    """Text or a value that cannot be read as maths."""


class TooLargeError(SymbellmanError):
    """Input or a result past a stated limit."""


class DivergenceError(SymbellmanError):
    """A total reward with no finite limit."""


class UndefinedError(SymbellmanError):
    """A division by zero."""


class UnknownKeyError(SymbellmanError, KeyError):
    """A look-up of a state or action that a result does not have."""

    def __str__(self) -> str:
        return str(self.args[0])


@contextmanager
def located(place: str, part: Hashable = None) -> Iterator[None]:
    """Put `place` in front of any input error raised inside."""
    try:
        yield
    except SymbellmanError as error:
        raise type(error)(f"{place}: {error}", error.part if part is None else part) from None


def shortened(text: str, most: int = 80) -> str:
    """`text`, with its middle left out if it is too long for a message."""
    return text if len(text) <= most else f"{text[: most * 3 // 4]}…{text[-(most // 4) :]}"


def kind_of(value: object) -> str:
    """Its type, with the article: "a list", "an Evaluation"."""
    name = type(value).__name__
    return f"{'an' if name[0] in 'AEIOaeio' or name == 'MDP' else 'a'} {name}"


def listed(labels: Iterable[object], most: int = 8) -> str:
    """The first few labels, quoted, and how many more there are."""
    items = list(labels)
    shown = ", ".join(shortened(repr(item)) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most} more"


def suggestion(typed: object, choices: Iterable[object]) -> str:
    """The end of a message about an unknown name: the likely one, or else what there is."""
    options = list(choices)
    by_text = {str(option).casefold(): option for option in islice(options, 5000)}
    if close := get_close_matches(str(typed).casefold()[:200], by_text, n=1):
        return f"did you mean {by_text[close[0]]!r}?"
    return f"choose from {listed(options)}" if options else "there are none"


def require_choice(name: str, value: object, choices: Iterable[object]) -> None:
    """Refuse an option whose value is not one of `choices`."""
    options = list(choices)
    if value not in options:
        raise SymbellmanError(f"{name} cannot be {shortened(repr(value))}; choose from {listed(options, 20)}")


def require_count(name: str, value: object, least: int, most: int) -> None:
    """Refuse an option that is not a whole number from `least` to `most`."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value.__index__() < least:
        raise SymbellmanError(f"{name} is {value!r}; it must be a whole number, at least {least}")
    if value.__index__() > most:
        raise TooLargeError(f"{name} is past the limit of {most:,}")
