"""Greek letters and indices: how a symbol's name is spelt and split."""

import re

_SMALL = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega"
)
_CAPITAL = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
GREEK = dict(zip(f"{_SMALL} {_CAPITAL}".split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", strict=True))
GREEK_NAMES = {letter: name for name, letter in GREEK.items()}

SUBSCRIPTS = dict(zip("0123456789+-=aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
SUPERSCRIPTS = dict(zip("0123456789+-()iknt", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱᵏⁿᵗ", strict=True))

POLICY_SYMBOL = re.compile(r"pi\((.*)\|(.*)\)", re.DOTALL)
_INDEXED = re.compile(r"([^\W\d_]+)(?:([0-9]+)|_(\w+))")


def split_index(name: str) -> tuple[str, str]:
    """A name's stem and its index, if it has one.

    >>> split_index("p0"), split_index("r_search"), split_index("slip")
    (('p', '0'), ('r', 'search'), ('slip', ''))
    """
    match = _INDEXED.fullmatch(name)
    return (match[1], match[2] or match[3]) if match else (name, "")
