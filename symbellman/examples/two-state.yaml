title: Take a reward of 1 now, or put it off (lecture notes on the Bellman equation, section 3)
# gamma: 0.9            # left out, the discount stays the symbol γ
transitions:
  s0:
    a0: {to: s1, reward: 1}
    a1: {to: s0, reward: 0}
  s1:                   # absorbing, so the policy need not mention it
    a0: {to: s1, reward: 0}
    a1: {to: s1, reward: 0}
policy:
  s0: {a0: 0.5, a1: 0.5}
# at: {gamma: 0.9}      # derive in symbols, then put these in
