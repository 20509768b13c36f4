"""Finding and opening the built-in examples."""

from pathlib import Path

from symbellman.errors import SymbellmanError, suggestion
from symbellman.files.problems import read_problem
from symbellman.model.problem import Problem

_FOLDER = Path(__file__).parent


def example_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.yaml"))


def example_text(name: str) -> str:
    """The example as a problem file to edit."""
    if name not in example_names():
        raise SymbellmanError(f"there is no example {name!r}; {suggestion(name, example_names())}")
    return (_FOLDER / f"{name}.yaml").read_text(encoding="utf-8")


def example(name: str, *, gamma: str | None = None) -> Problem:
    """A built-in problem by name. `gamma` replaces a discount that it fixes.

    >>> example("two-state").mdp.states
    ('s0', 's1')
    """
    return read_problem(example_text(name), name, gamma)
