"""Side conditions: where a formula holds, boiled down to ranges such as 0 < p ≤ 1."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq, fmpz_mpoly

from symbellman.exact.atoms import Exponential, real_roots
from symbellman.exact.polynomials import dense
from symbellman.exact.scalars import ZERO, Atom, Ratio, Scalar, polynomial, variable
from symbellman.exact.signs import is_number

_FACTOR_UP_TO = 2000


@dataclass(frozen=True)
class Range:
    """`low ≤ subject ≤ high`; an end is left out if it is None, and strict if it is in `excluded`.

    With no ends, it says that the subject is not one of `excluded`.
    """

    subject: Scalar
    low: fmpq | None = None
    high: fmpq | None = None
    excluded: tuple[fmpq, ...] = ()

    def relations(self) -> Iterator[tuple[str, fmpq]]:
        """Each (sign, number) that the subject satisfies."""
        if self.low is not None:
            yield ">" if self.low in self.excluded else "≥", self.low
        if self.high is not None:
            yield "<" if self.high in self.excluded else "≤", self.high
        yield from (("≠", point) for point in self.excluded if point not in (self.low, self.high))


def conditions(nonnegative: Iterable[Scalar], nonzero: Iterable[Scalar]) -> list[Range]:
    """Ranges that say that the first values are at least 0 and that the second are not 0."""
    ranges: dict[str, Range] = {}
    others: list[Ratio] = []
    divisors = list(nonzero)
    for value in dict.fromkeys(v for v in nonnegative if isinstance(v, Ratio) and not is_number(v)):
        divisors.append(polynomial(value.names, value.denominator))
        if (point := _linear_root(value)) is None:
            others.append(value)
            continue
        known = ranges.get(value.names[0], Range(variable(value.names[0])))
        if value.numerator.leading_coefficient() > 0:
            ranges[value.names[0]] = replace(known, low=point if known.low is None else max(known.low, point))
        else:
            ranges[value.names[0]] = replace(known, high=point if known.high is None else min(known.high, point))
    extra = [Range(value, ZERO) for value in others if not _is_implied(value, ranges)]
    for factor in dict.fromkeys(f for value in divisors for f in _factors(value)):
        if _sign_within(factor, ranges, strictly=True):
            continue
        if (point := _linear_root(factor)) is None:
            extra.append(Range(factor, excluded=(ZERO,)))
        else:
            known = ranges.get(factor.names[0], Range(variable(factor.names[0])))
            ranges[factor.names[0]] = replace(known, excluded=(*known.excluded, point))
    return [*ranges.values(), *extra]


def _linear_root(value: Ratio) -> fmpq | None:
    if len(value.names) > 1 or isinstance(value.names[0], Atom):
        return None
    if value.numerator.total_degree() != 1 or not value.denominator.is_constant():
        return None
    constant, slope = dense(value.numerator).coeffs()
    return fmpq(-constant, slope)


def _split(poly: fmpz_mpoly) -> list[tuple[fmpz_mpoly, Any]]:
    factors = poly.factor()[1] if len(poly) <= _FACTOR_UP_TO else [(poly, 1)]
    return [(f if f.coefficient(len(f) - 1) > 0 else -f, count) for f, count in factors]


def _factors(value: Scalar) -> Iterator[Ratio]:
    if isinstance(value, Ratio):
        for poly, _ in _split(value.numerator):
            factor = polynomial(value.names, poly)
            if isinstance(factor, Ratio) and not is_number(factor):
                yield factor


def _is_implied(value: Ratio, ranges: Mapping[str, Range]) -> bool:
    """Whether the ranges already show that the value is not negative."""
    both = value.numerator * value.denominator
    result = 1 if both.coefficient(len(both) - 1) > 0 else -1
    for poly, count in _split(both):
        factor = polynomial(value.names, poly)
        if count % 2 and isinstance(factor, Ratio):
            result *= _sign_within(factor, ranges, strictly=False)
    return result > 0


def _sign_within(factor: Ratio, ranges: Mapping[str, Range], strictly: bool) -> int:
    """The sign that a polynomial keeps over the ranges, or 0 if that is not evident."""
    if all(isinstance(name, Exponential) for name in factor.names):
        return int(min(factor.numerator.coeffs()) > 0)
    if len(factor.names) > 1:
        return 0
    poly, span = dense(factor.numerator), ranges.get(factor.names[0], Range(factor))
    ends = [end for end in (span.low, span.high) if end is not None]
    if real_roots(poly, span.low, span.high) or (strictly and not all(poly(end) for end in ends)):
        return 0
    if span.low is not None and span.high is not None:
        inside = (span.low + span.high) / 2
    else:
        inside = span.low + 1 if span.low is not None else span.high - 1 if span.high is not None else ZERO
    return 1 if poly(inside) > 0 else -1
