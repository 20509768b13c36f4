"""A derivation, as a list, a block of text or LaTeX, cut into the statements that it makes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from symbellman.errors import TooLargeError, UnreadableError, kind_of
from symbellman.grading.relations import RELATION, with_plain_signs

MAX_CHARACTERS = 2_000_000

_ENVIRONMENT = re.compile(
    r"\\begin\{(align|aligned|alignat|gather|gathered|equation|eqnarray|split|multline)(\*?)\}(.*?)\\end\{\1\2\}|\\\[(.*?)\\\]",
    re.DOTALL,
)
_ARRAY = re.compile(r"\\begin\{(array|[bp]?matrix|cases)\}.*?\\end\{\1\}", re.DOTALL)
_SYSTEM = re.compile(r"([=≈][\s&]{0,9})?\\begin\{cases\}(.*?)\\end\{cases\}", re.DOTALL)
_BRACE = re.compile(r"\\left\s*\\\{\s*(?=\\begin\{aligned\})|(?<=\\end\{aligned\})\s*\\right\.")
_BOLD = re.compile(r"(?<![\w)])\*\*(?=\S)([^*]{1,999})(?<=\S)\*\*(?![\w(])")
_UNCHECKED = re.compile(r"\\begin\{tikzpicture\}.*?\\end\{tikzpicture\}|\A.*?\\begin\{document\}", re.DOTALL)
_STRUCTURE = re.compile(
    r"\s*(?:\$\$|```\w*|[┌└]─*[┐┘]|%.*|[{}]|\{\\allowdisplaybreaks|\\(?:begin|end|hline|resizebox)\b.*)?\s*"
)
_NOISE = re.compile(
    r"(?<![\\\w])&(?!#)|(?<!\\)&(?![\w#])|\\(?:nonumber|notag|allowbreak|smallskip|noindent)\b|\\(?:tag|label)\{[^{}]*\}|^\s*│|│\s*$"
)
_CONTINUES = re.compile(r"\s*(?:[=≈<≤≥≠+/*·×]|\\(?:cdot|times)(?![A-Za-z]))")
_TABLE_ROW = re.compile(r"\s*\|.*\|\s*|.*\S {3,}[^\s=(\\].*|.*\$ & .*")


@dataclass
class Statement:
    """One chain or sentence. `starts` are the (offset in `text`, line index) of the lines that it spans."""

    text: str
    is_table: bool
    starts: list[tuple[int, int]] = field(default_factory=list)

    def line_of(self, relation: int) -> int:
        """The index of the line that holds the statement's relation sign number `relation`."""
        offsets = [match.start() for match in RELATION.finditer(self.text)] or [0]
        return max(line for start, line in self.starts if start <= offsets[min(relation, len(offsets) - 1)])


def statements(lines: object) -> list[Statement]:
    """A list's items keep their indices. In text, the lines or LaTeX rows that hold something count from 0."""
    if hasattr(lines, "blocks") and hasattr(lines, "text"):
        lines = lines.text()
    if isinstance(lines, str):
        rows = list(enumerate(_rows(_limited([lines])[0])))
    elif isinstance(lines, Iterable):
        rows = [(index, row) for index, item in enumerate(_limited(lines)) for row in _rows(item)]
    else:
        raise UnreadableError("a derivation is a list of lines or a block of text")
    found: list[Statement] = []
    for index, row in rows:
        text = _NOISE.sub(" ", row).strip()
        if found and not found[-1].is_table and _continues(found[-1].text, row, text):
            text = re.sub(r"^(?:\\q?quad\s*)+", "", text)
            found[-1].starts.append((len(found[-1].text), index))
            found[-1].text += text if (found[-1].text[-1:] + text[:1]).replace(".", "").isdigit() else f" {text}"
        else:
            is_table = bool(_TABLE_ROW.fullmatch(row.replace("│", "").rstrip()[:2000]))
            found.append(Statement(text, is_table, [(0, index)]))
    # One line that starts with a dash is a negative; several are a list.
    if len(listed := [statement for statement in found if statement.text.startswith("- ")]) > 1:
        for statement in listed:
            statement.text = "•" + statement.text[1:]
    return found


def _limited(items: Iterable[object]) -> list[str]:
    texts, size = [], 0
    for item in items:
        if not isinstance(item, str):
            raise UnreadableError(f"each line must be text, not {kind_of(item)}")
        if (size := size + len(item) + 10) > MAX_CHARACTERS:
            raise TooLargeError(f"it is longer than the limit of {MAX_CHARACTERS:,} characters")
        texts.append(item)
    return texts


def _rows(text: str) -> Iterator[str]:
    """Inside a maths environment only \\\\ ends a row; elsewhere a new line does too."""
    if text.count(r"\begin") + text.count(r"\[") > text.count(r"\end") + text.count(r"\]") + 20:
        raise UnreadableError("its LaTeX environments are not closed")
    text = _UNCHECKED.sub("", text) if "{document}" in text or "tikz" in text else text
    text = _BOLD.sub(r"\1", _BRACE.sub("", with_plain_signs(text)))
    text = _SYSTEM.sub(lambda match: match[0] if match[1] else rf"\\{_one_line(match[2])}\\", text)
    text = _ARRAY.sub(lambda match: re.sub(r"\\\\|\n|&", " ", match[0]).replace(r"\begin", "⎡"), text)
    text = _ENVIRONMENT.sub(lambda match: "\n" + _one_line(match[3] or match[4] or "") + "\n", text)
    return (row for row in re.split(r"\\\\(?:\[\w+\])?|\r?\n|\r(?!ight)", text) if not _STRUCTURE.fullmatch(row))


def _one_line(body: str) -> str:
    return re.sub(r"(?<!\\)%.*|\\(?:begin|end)\{\w+\*?\}", "", body).replace("\n", " ")


def _continues(before: str, row: str, text: str) -> bool:
    if _CONTINUES.match(text) or re.match(r"\s*&\s*\\q?quad", row):
        return not text.startswith(("* ", "**")) or row[:1].isspace()
    is_hanging = row.lstrip()[:1] == "&" or row.replace("│", " ").startswith(" " * 6)
    if "⎡" in before[:2000] or before.endswith((":", "：")):
        return False
    if is_hanging and sum(map(before.count, "({")) > sum(map(before.count, ")}")):
        return True
    is_subtraction = text[:1] in "-−" and (is_hanging or not RELATION.search(text))
    return bool(RELATION.search(before[:100_000])) and (is_subtraction or before.endswith(("+", "-", "=")))
