"""Our whole call, from rows to the mean return, against QuantEcon's compiled sampler with the returns summed."""

from functools import partial

import symbellman as sb

from .harness import Case
from .workloads import garnet

EPISODES, STEPS, GAMMA = 200_000, 100, 0.9


def simulating(size, episodes, seed):
    rows, terminal, policy = garnet(size, seed)
    return lambda: sb.simulate(sb.MDP(rows, terminal, GAMMA), policy, "s0", episodes, STEPS, seed).mean


def markov_chain(size, is_sparse, seed):
    """The peer is handed P and r under the policy, which picks each action half the time, and is compiled first."""
    import numpy as np
    import quantecon
    import scipy.sparse

    P, r = np.zeros((size, size)), np.zeros(size)
    for state, _, next_state, tenths, reward in garnet(size, seed)[0]:
        p = int(tenths.removesuffix("/10")) / 20
        P[int(state[1:]), int(next_state[1:])] += p
        r[int(state[1:])] += p * int(reward)
    chain, discounts = quantecon.MarkovChain(scipy.sparse.csr_matrix(P) if is_sparse else P), GAMMA ** np.arange(STEPS)

    def call(episodes=EPISODES):
        paths = chain.simulate(STEPS, init=0, num_reps=episodes, random_state=np.random.default_rng(seed))
        return (r[paths] @ discounts).mean()

    call(2)
    return call


def against_quantecon(size):
    peers = {f"QuantEcon {kind}": partial(markov_chain, size, kind == "sparse") for kind in ("dense", "sparse")}
    return Case(f"200,000 episodes of 100 steps on `garnet({size})`", partial(simulating, size, EPISODES), peers, 3)


CASES = [
    against_quantecon(25),
    against_quantecon(400),
    Case("100 million sampled steps on `garnet(400)`", partial(simulating, 400, 1_000_000), mebibytes=300),
]
