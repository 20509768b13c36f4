title: A 5×5 grid with two teleports (Sutton and Barto, 2nd edition, Examples 3.5 and 3.8)
gamma: 0.9
grid:
  map: |
    . A . B .
    . . . . .
    . . . b .
    . . . . .
    . a . . .
  cells:
    A: {to: a, reward: 10}    # every action in A leads to a
    B: {to: b, reward: 5}
  bump: -1
policy: uniform
