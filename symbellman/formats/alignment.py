"""Displayed formulas as the rows of an `align` or `aligned` environment."""

from collections.abc import Sequence

from symbellman.document.terms import Relation, Term
from symbellman.formats.lines import RELATION, broken, width_of
from symbellman.formats.tex_maths import TexPrinter, tidy

_INDENT = 1.0


def aligned_rows(terms: Sequence[Term], width: float, any_script: bool = False) -> list[str]:
    """Rows no wider than `width` em, aligned at each formula's first relation."""
    chains = [term if isinstance(term, Relation) else Relation(term) for term in terms]
    lefts = [TexPrinter(width - 3, any_script).pieces(chain.first) for chain in chains]
    hangs = all(chain.links for chain in chains) and max(map(width_of, lefts)) <= 0.3 * width
    room = width - (max(map(width_of, lefts)) if hangs else 0)
    printer = TexPrinter(room - 3.2, any_script)
    rows = []
    for chain, left in zip(chains, lefts, strict=True):
        pieces = printer.links(chain) if hangs else printer.pieces(chain.first) + printer.links(chain)
        for number, line in enumerate(broken(pieces, room - (0 if hangs else _INDENT), _INDENT)):
            start = f"{tidy(left)} &" if hangs and not number else "&"
            is_indented = number and not (hangs and line[0].rank == RELATION)
            is_mid_product = number and not line[0].text
            rows.append(start + r"\quad " * bool(is_indented) + r"\cdot " * bool(is_mid_product) + tidy(line))
    return rows


def inline(term: Term, any_script: bool = False, limit: float = 20) -> str:
    """A formula for running text. One that is wider than `limit` may break anywhere."""
    pieces = TexPrinter(limit, any_script).pieces(term)
    if width_of(pieces) > limit and not any_script:
        return r"\allowbreak ".join(piece.text for piece in pieces).strip()
    return tidy(pieces)
