title: A walk over five states that pays 1 at the right end (Sutton and Barto, 2nd edition, Example 6.2)
gamma: 1
terminal: [left, right]
transitions:
  A: {to: {left: 1 - p, B: p}}
  B: {to: {A: 1 - p, C: p}}
  C: {to: {B: 1 - p, D: p}}
  D: {to: {C: 1 - p, E: p}}
  E:
    - {to: D, probability: 1 - p}
    - {to: right, probability: p, reward: 1}
at: {p: 1/2}    # the probability of a step to the right
