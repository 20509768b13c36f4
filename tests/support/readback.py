"""Reads printed equations back as a stranger would, without the package's own grammar."""

import re

import sympy

_LOWERED = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_RELATION = re.compile(r" ?([=≈<>≤≥←]) ?")
_GENERAL = re.compile(r"Σ|\\sum|max_|max _|⋯|\\cdots|[⎡⎢⎣]|\\begin|[ₜₖ]|_k|_t\b|_\{t|[(, ][sa]['′]?[,)]")


def text_equations(text):
    """The displayed formulas of a text document, each on one line."""
    lines = []
    for block in text.split("\n\n"):
        if block.startswith("    ") and "  ──" not in block:
            for line in block.splitlines():
                body = line[4:].removeprefix("│ ").removesuffix("│")
                if body.startswith(" ") and lines:
                    lines[-1] += " " + body.strip()
                elif body[:1] not in "┌└":
                    lines.append(body.strip())
    return [_from_text(line) for line in lines if not _GENERAL.search(line)]


def _from_text(line):
    line = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda m: f"^({m[0].translate(_RAISED)})", line).translate(_LOWERED)
    return re.sub(r"([VQ])\*", r"\1", line).replace("·", "*").replace("×", "*").replace("{", "(").replace("}", ")")


def latex_equations(latex):
    """The displayed formulas of a LaTeX or Markdown document, each on one line, in plain notation."""
    lines = []
    for body in re.findall(r"\\begin\{align(?:\*|ed)\}\n(.*?)\n\\end\{align", latex, re.DOTALL):
        for row in body.split(" \\\\\n"):
            if lines and re.match(r"&(\\quad|=|\\approx|\\le |\\ge |\\leftarrow|<|>)", row):
                row = row.removeprefix("&").removeprefix(r"\quad ")
                lines[-1] += row if row[0] in ".0123456789" else " " + row
            else:
                lines.append(row)
    return [_from_latex(line) for line in lines if not _GENERAL.search(line)]


def _from_latex(line):
    line = re.sub(
        r"\^\{\\(?:pi|ast)\}|\\leftarrow|&|\\left|\\right|\\bigg[lr]", lambda m: "←" * (len(m[0]) == 10), line
    )
    line = re.sub(r"\\(?:text|mathit)\{([^{}]*)\}", r"\1", line).replace(r"\boxed", "").replace(r"\max", "max")
    line = re.sub(r"_\{?([0-9]+)\}|_([0-9])", r"\1\2", line)
    for macro, sign in {
        "gamma": "γ",
        "alpha": "α",
        "mu": "μ",
        "rho": "ρ",
        "lambda": "λ",
        "delta": "δ",
        "varepsilon": "ε",
        "approx": "≈",
        "cdot": "*",
        "times": "*",
        "le": "≤",
        "ge": "≥",
    }.items():
        line = line.replace("\\" + macro, sign)
    line = line.replace(r"\{", "(").replace(r"\}", ")")
    while "{" in line:
        line = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", line)
        line = re.sub(r"(?<!frac)(?<!\})\{([^{}]*)\}", r"(\1)", line)
    return line


def value(side, known):
    """`known` maps each name, such as γ or V(s0), to a number."""
    tokens = re.findall(r"[A-Zdgμ][0-9]*\([^()]*\)|[Gρ][0-9]+|max|[0-9.]+|\S", side)
    code = ""
    for before, token in zip(["(", *tokens], tokens, strict=False):
        if token not in "+-*/^)," and before not in [*"+-*/^(,", "max"]:
            code += "*"
        if token[0] in ".0123456789":
            code += f"number('{token}')"
        else:
            code += token.replace("^", "**") if token in [*"+-*/^(),", "max"] else f"known[{token!r}]"
    return eval(code, {"number": sympy.Rational, "known": known})


def assert_true(equations, known):
    """Every link of every chain holds. Returns how many there were."""
    count = 0
    for line in equations:
        parts = _RELATION.split(line)
        values = [value(side, known) for side in parts[::2]]
        for left, sign, right, printed in zip(values, parts[1::2], values[1:], parts[2::2], strict=False):
            digits, _, scale = printed.strip("() ").partition("*")
            slack = (
                (value(scale + ")" * (scale.count("(") - scale.count(")")), {}) if scale else 1) if sign == "≈" else 0
            )
            gap = right - left
            holds = {"<": gap > 0, ">": gap < 0, "≤": gap >= 0, "≥": gap <= 0}
            assert holds.get(sign, abs(gap) * 2 * 10 ** len(digits.strip().partition(".")[2]) <= slack), line
            count += 1
    return count


def assert_document_true(document, known):
    counts = [
        assert_true(text_equations(document.text()), known),
        assert_true(latex_equations(document.latex()), known),
        assert_true(latex_equations(document.markdown()), known),
    ]
    assert min(counts) > 0
