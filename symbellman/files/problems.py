"""A problem from YAML or JSON text."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from symbellman.errors import SymbellmanError
from symbellman.exact.reading import Reader, read_assignment
from symbellman.exact.typography import canonical_name
from symbellman.files.episodes import read_episodes
from symbellman.files.nodes import Line, Node, parse
from symbellman.files.transitions import read_transitions
from symbellman.model.mdp import MDP
from symbellman.model.policy import PolicyLike, policy_for
from symbellman.model.problem import Problem

_SECTIONS = ("title", "terminal", "gamma", "transitions", "policy", "episodes", "at")
_ALIASES = {"γ": "gamma", "discount": "gamma", "terminals": "terminal"}


@contextmanager
def in_file(name: str, lines: dict[Hashable, int]) -> Iterator[None]:
    """Name the file in any input error, and the line where the error's part has one in `lines`."""
    try:
        yield
    except SymbellmanError as error:
        line = error.part.number if isinstance(error.part, Line) else lines.get(error.part)
        raise type(error)(f"{name}{f', line {line}' if line else ''}: {error}") from None


def read_problem(text: str, name: str, gamma: str | None = None) -> Problem:
    """The problem in `text`. `name` is for messages, and `gamma` replaces a discount that it fixes."""
    lines: dict[Hashable, int] = {}
    with in_file(name, lines):
        sections = parse(text).fields("the problem", _SECTIONS, _ALIASES)
        lines.update({(key,): node.line for key, node in sections.items()})
        discount = _discount(sections, gamma)
        if not {"transitions", "episodes"} & sections.keys():
            raise SymbellmanError("the problem has no `transitions`; `symbellman examples two-state` prints some")
        ends = sections["terminal"].items() if "terminal" in sections else []
        terminal = [node.text("a terminal state") for node in ends]
        mdp = (
            MDP(read_transitions(sections["transitions"], lines), terminal, discount)
            if "transitions" in sections
            else None
        )
        policy = read_policy(sections["policy"], lines) if "policy" in sections else None
        episodes = read_episodes(sections["episodes"], terminal) if "episodes" in sections else ()
        at = _values(sections["at"], "at", lines) if "at" in sections else {}
        if mdp is not None:
            symbols = {*mdp.symbols, *(policy_for(mdp, policy).symbols if policy is not None else ())}
            read_assignment(at, {*symbols, *(at if episodes else ())}, Reader())
        title = sections["title"].text("the title") if "title" in sections else ""
        return Problem(mdp, policy, episodes, at, discount, title)


def _discount(sections: dict[str, Node], replacement: str | None) -> str | None:
    written = sections["gamma"].text("gamma") if "gamma" in sections else None
    if written is None or canonical_name(written) == "gamma":
        return None
    return replacement or written


def read_policy(section: Node, lines: dict[Hashable, int]) -> PolicyLike:
    if isinstance(section.value, str):
        return section.value
    policy: dict[str, Any] = {}
    for state, node in section.entries("the policy").items():
        lines["policy", state] = node.line
        is_mixed = isinstance(node.value, dict)
        policy[state] = _values(node, "a probability", {}) if is_mixed else node.text(f"the action in {state!r}")
    return policy


def _values(section: Node, what: str, lines: dict[Hashable, int]) -> dict[str, str]:
    entries = section.entries(what)
    for name, node in entries.items():
        lines[what, name] = node.line
        if node.is_empty and name.isdigit():
            raise node.error("write decimals with a point, as 0.5, because a comma ends an entry")
    return {name: node.text(f"the value of {name!r}") for name, node in entries.items()}
