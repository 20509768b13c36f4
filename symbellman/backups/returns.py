"""The return and its relatives, in any reading."""

from collections.abc import Sequence

from symbellman.backups.bellman import Reading, T
from symbellman.exact.scalars import ONE, Scalar


def discounted_sum(reading: Reading[T], rewards: Sequence[Scalar], gamma: Scalar, future: T | None = None) -> T:
    """r₀ + γr₁ + γ²r₂ + …, and γⁿ·future after the n rewards if there is a future."""
    parts = [*map(reading.number, rewards), *([] if future is None else [future])]
    discount = reading.number(gamma)
    return reading.sum(
        [part if k == 0 else (discount if k == 1 else discount**k) * part for k, part in enumerate(parts)]
    )


def repeating(reading: Reading[T], rewards: Sequence[Scalar], gamma: Scalar) -> T:
    """The return of rewards that repeat for ever: one round's, divided by 1 - γⁿ."""
    discount, period = reading.number(gamma), len(rewards)
    divisor = reading.number(ONE) - (discount if period == 1 else discount**period)
    return discounted_sum(reading, rewards, gamma) / divisor  # type: ignore[no-any-return]


def lambda_target(reading: Reading[T], reward: Scalar, gamma: Scalar, lam: Scalar, value: T, following: T) -> T:
    """r + γ((1 - λ)V(s′) + λG′): the λ-return from the next state's value and its λ-return."""
    return reading.target(reward, gamma, reading.number(1 - lam) * value + reading.number(lam) * following)
