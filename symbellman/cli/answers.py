"""A file of answers, each checked against the result of the command that it answers."""

import json
import re
import shlex
from collections.abc import Mapping
from functools import cache, reduce
from operator import add
from pathlib import Path
from typing import Any

from symbellman.cli import inputs, outputs
from symbellman.cli.arguments import Arguments
from symbellman.cli.main import build_parser
from symbellman.derivations.documents import summarize
from symbellman.document.blocks import Heading, Phrase
from symbellman.errors import SymbellmanError, suggestion
from symbellman.exact.reading import Spelling
from symbellman.files.loading import read_text
from symbellman.files.nodes import Node, parse
from symbellman.files.problems import in_file
from symbellman.formats.documents import Document
from symbellman.grading.checks import check
from symbellman.grading.steps import check_steps
from symbellman.grading.tables import line_up
from symbellman.grading.verdicts import Verdict, extra, missing, verdict_data

_NAMES = (
    "V",
    "Q",
    "V*",
    "Q*",
    "N",
    "M",
    "G",
    "advantage",
    "actions",
    "policy",
    "breakpoints",
    "best",
    "value",
    "steps",
)
_ENTRY = re.compile(r"([A-Z]\*?)\s*(?:\((.*)\)|_?([0-9]+))", re.DOTALL)
_TITLE = Phrase("{name}", "{name}")


def check_file(arguments: Arguments) -> int:
    """Exit status 0 only if every answer is right and none that is required is missing."""
    answers = _read(arguments.answers)
    result_of = cache(lambda command: _result(arguments, command))
    problem = inputs.open_problem(arguments)[0]
    default = (
        "monte-carlo"
        if problem.mdp is None
        else "solve"
        if problem.policy or not problem.mdp.has_actions
        else "optimize"
    )
    verdicts = {}
    for typed, answer in answers.items():
        name = _split(typed)[0]
        is_about_best = name.endswith("*") or name in ("actions", "policy")
        command = arguments.against or (
            "regimes" if name == "breakpoints" else "optimize" if is_about_best else default
        )
        verdicts[typed] = _verdict(typed, answer, result_of(command), arguments)
    for name in arguments.require:
        if _split(name) not in map(_split, answers):
            verdicts[name] = Verdict([missing(name, "—")], Spelling())
    _report(verdicts, arguments)
    return 0 if all(verdicts.values()) else 1


def _read(path: str) -> dict[str, object]:
    text = read_text(path)
    if Path(path).suffix.lower() in (".tex", ".md", ".txt"):
        return {"steps": text}
    with in_file(path, {}):
        entries = parse(text).entries("the answers")
        for typed, node in entries.items():
            if _split(typed)[0] not in _NAMES:
                raise node.error(f"{typed[:60]!r} is not something to answer; {suggestion(typed, _NAMES)}")
        if not entries:
            raise SymbellmanError("there are no answers; write some, such as `V: {s0: 10/11}`")
        return {typed: _plain(node) for typed, node in entries.items()}


def _plain(node: Node) -> object:
    if isinstance(node.value, dict):
        return {key: _plain(entry) for key, entry in node.value.items()}
    return node.value if isinstance(node.value, str) else list(map(_plain, node.value))


def _split(typed: str) -> tuple[str, str | None]:
    """`V(s0)` as its table's name and its entry, and `V` as the whole table."""
    entry = _ENTRY.fullmatch(typed.strip()[:1].upper() + typed.strip()[1:])
    name = entry[1] if entry else typed.strip()
    return next((known for known in _NAMES if known.lower() == name.lower()), name), entry and (entry[2] or entry[3])


def _result(arguments: Arguments, command: str) -> Any:
    try:
        name, *options = shlex.split(command)
    except ValueError:
        raise SymbellmanError(f"--against {command!r} must be a command, such as 'td --n 2'") from None
    parsed = build_parser().parse_args([name, arguments.problem, *options])
    parsed.set, parsed.terminal = [*arguments.set, *parsed.set], arguments.terminal
    if name in ("check", "examples", "formulas", "convert") or isinstance(result := parsed.run(parsed), int):
        raise SymbellmanError(f"--against must name a command that computes a result, and {name!r} does not")
    return result


def _verdict(typed: str, answer: object, result: Any, arguments: Arguments) -> Verdict:
    name, entry = _split(typed)
    if name == "steps":
        return check_steps(answer, result, arguments.round, cut_off=arguments.cut_off)
    expected = getattr(result, name.rstrip("*"), None)
    if expected is None:
        raise SymbellmanError(f"{arguments.answers} answers {typed!r}, which this result lacks; choose with --against")
    if entry is not None:
        keys = list(line_up({entry: answer}, expected, getattr(expected, "by_action", False)).entries)
        if not keys:
            return Verdict([extra(typed)], Spelling())
        expected = expected[keys[0]]
    return check(answer, expected, arguments.round, cut_off=arguments.cut_off)


def _report(verdicts: Mapping[str, Verdict], arguments: Arguments) -> None:
    if outputs.format_of(arguments) == "json":
        found = {name: verdict_data(verdict, arguments.lang) for name, verdict in verdicts.items()}
        status = Verdict([f for verdict in verdicts.values() for f in verdict.findings], Spelling()).status
        report = {"status": status, "ok": status == "correct", "answers": found}
        outputs.emit(json.dumps(report, indent=2, ensure_ascii=False) + "\n", arguments)
        return
    style = {"numbers": arguments.numbers, "places": arguments.places, "full": arguments.full}
    parts = (
        Document([Heading(_TITLE(name=name))], arguments.lang) + summarize(verdict, arguments.lang, **style)
        for name, verdict in verdicts.items()
    )
    outputs.report_document(reduce(add, parts), arguments)
