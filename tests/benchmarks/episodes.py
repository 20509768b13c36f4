"""From plain tuples to every estimate as a sympy number, against the loop that a user would write."""

import random

import symbellman as sb

from .harness import Case


def episodes(count, length, seed, states=25):
    rng = random.Random(seed)
    return [
        [(f"s{rng.randrange(states)}", f"a{rng.randrange(4)}", rng.randint(-5, 5)) for _ in range(length)]
        for _ in range(count)
    ]


def plain_monte_carlo(log):
    from sympy import Rational

    gamma, sums, counts = Rational(9, 10), {}, {}
    for episode in log:
        total = Rational(0)
        for state, _, reward in reversed(episode):
            total = reward + gamma * total
            sums[state], counts[state] = sums.get(state, 0) + total, counts.get(state, 0) + 1
    return {state: sums[state] / counts[state] for state in sums}


def plain_td(log):
    from sympy import Rational

    gamma, alpha, values = Rational(9, 10), Rational(1, 10), {}
    for episode in log:
        for (state, _, reward), following in zip(episode, [*episode[1:], [None]], strict=True):
            old = values.get(state, 0)
            values[state] = old + alpha * (reward + gamma * values.get(following[0], 0) - old)
    return values


def plain_returns(log):
    import sympy

    total, found = 0, []
    for _, _, reward in reversed(log[0]):
        found.append(total := sympy.expand(reward + sympy.Symbol("gamma") * total))
    return found[::-1]


def our_monte_carlo(log):
    return dict(sb.monte_carlo(log, gamma=0.9).V)


def our_td(log):
    return dict(sb.td(log, gamma=0.9, alpha=0.1).V)


def our_returns(log):
    return list(sb.returns([reward for _, _, reward in log[0]]))


def case(name, ours, plain, count, length, ratio):
    def on_episodes(function):
        return lambda seed: (lambda log: lambda: function(log))(episodes(count, length, seed))

    peers = {"sympy loop": on_episodes(plain)} if plain else {}
    return Case(f"{name}, {count:,} × {length:,} steps", on_episodes(ours), peers, ratio)


CASES = [
    case("Monte Carlo", our_monte_carlo, plain_monte_carlo, 10_000, 20, 3),
    case("Monte Carlo", our_monte_carlo, None, 100_000, 20, None),
    case("Monte Carlo", our_monte_carlo, plain_monte_carlo, 200, 1000, 3),
    case("TD(0)", our_td, plain_td, 1000, 20, 3),
    case("TD(0)", our_td, plain_td, 20, 1000, 3),
    case("Returns in γ", our_returns, plain_returns, 1, 200, 20),
]
