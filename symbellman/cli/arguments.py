"""The options that all commands share."""

import argparse
import re
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

from symbellman.errors import suggestion

Arguments: TypeAlias = argparse.Namespace
Commands: TypeAlias = Any
FORMATS = ("text", "markdown", "github", "latex", "json")


class Parser(argparse.ArgumentParser):
    """Reads -1/2 and -r as values, and answers a mistake with its likely mend."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        self._negative_number_matcher = re.compile(r"^-(?![oh]$)[^-]")

    def error(self, message: str) -> NoReturn:
        if wrong := re.search(r"invalid choice: '(.*)' \(choose from (.*)\)", message):
            choices = wrong[2].replace("'", "").split(", ")
            if (advice := suggestion(wrong[1], choices)).endswith("?"):
                message = f"{message[: wrong.start()]}there is no {wrong[1]!r}; {advice}"
        elif symbol := re.match(r"unrecognized arguments: .*?--(gamma|alpha|epsilon)[ =](\S+)", message):
            message = f"there is no --{symbol[1]}; write --set {symbol[1]}={symbol[2]}"
        self.exit(2, f"{self.prog}: error: {message}\nSee '{self.prog} --help'.\n")


def command(
    commands: Commands, name: str, run: Callable[[Arguments], object], description: str, problem: bool = True
) -> Any:
    """Add a command with the shared options; returns the group for its own."""
    parser = commands.add_parser(name, help=description, description=f"{description[0].upper()}{description[1:]}.")
    parser.set_defaults(run=run, terminal=(), title="")
    own = parser.add_argument_group(f"options of {name}")
    if problem:
        parser.add_argument("problem", metavar="PROBLEM", help="a problem file, or a built-in example's name")
        add_terminal(parser)
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="give a symbol a value")
    output = parser.add_argument_group("output")
    add = output.add_argument
    add("--steps", action="store_true", help="show the working")
    add("--format", choices=FORMATS, type=str.lower, help="default: from the name after -o, or text")
    add("--lang", choices=("en", "zh"), type=str.lower, default="en")
    add("-o", "--output", metavar="FILE", help="write a .txt, .md, .tex, .pdf or .json file")
    add("--notation", choices=("lecture", "sutton-barto", "cs188"), type=str.lower, default="lecture")
    add(
        "--numbers",
        choices=("auto", "decimals", "fractions"),
        default="auto",
        help="auto follows the problem",
    )
    add("--places", type=int, default=4, metavar="N", help="decimals to round to (default: 4), or to check")
    add("--diagram", action="store_true", help="start a LaTeX or PDF document with the transition diagram")
    add("--full", action="store_true", help="do not shorten a long answer in the terminal")
    return own


def add_terminal(group: Any) -> None:
    group.add_argument("--terminal", nargs="+", default=(), metavar="STATE", help="more states that end an episode")


def add_policy(group: Any, description: str = "in place of the problem's policy") -> None:
    group.add_argument("--policy", help=f"{description}: uniform, symbolic, '{{s0: a1}}' or a YAML file")


def add_selection(group: Any, has_both: bool = True) -> None:
    """`has_both` says whether the command's result has both V and Q."""
    description = "state values (default) or action values" if has_both else argparse.SUPPRESS
    group.add_argument("--of", choices=("V", "Q"), type=str.upper, help=description)
    group.add_argument("--state", help="only this state, and what it depends on")
