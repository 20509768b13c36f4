"""Right-hand sides with symbols that the matrix lacks, split into one column per monomial."""

from collections.abc import Collection, Sequence

from flint import fmpz, fmpz_mpoly

Powers = tuple[int, ...]


def split(polynomials: Sequence[fmpz_mpoly], kept: Collection[int]) -> dict[Powers, dict[int, fmpz_mpoly]]:
    """monomial in the other variables → row → its coefficient, a polynomial in the `kept` ones."""
    context = polynomials[0].context()
    if len(kept) == context.nvars():
        return {(0,) * len(kept): dict(enumerate(polynomials))}
    columns: dict[Powers, dict[int, dict[Powers, fmpz]]] = {}
    for row, poly in enumerate(polynomials):
        for powers, coefficient in poly.terms():
            inner = tuple(k if i in kept else 0 for i, k in enumerate(powers))
            outer = tuple(0 if i in kept else k for i, k in enumerate(powers))
            columns.setdefault(outer, {}).setdefault(row, {})[inner] = coefficient
    return {outer: {i: context.from_dict(d) for i, d in rows.items()} for outer, rows in columns.items()}
