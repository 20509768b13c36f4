title: Cut a forest or let it age, at the risk of fire (pymdptoolbox's example)
gamma: 0.9
transitions:    # a state is the forest's age
  0:
    wait: {to: {0: p, 1: 1 - p}, reward: 0}
    cut: {to: 0, reward: 0}
  1:
    wait: {to: {0: p, 2: 1 - p}, reward: 0}
    cut: {to: 0, reward: 1}
  2:
    wait: {to: {0: p, 2: 1 - p}, reward: r1}
    cut: {to: 0, reward: r2}
at: {p: 0.1, r1: 4, r2: 2}    # the chance of fire, and what the oldest forest pays standing and felled
