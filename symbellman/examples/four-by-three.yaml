title: The slippery 4×3 world (Russell and Norvig, 3rd edition, chapter 17)
gamma: 1
grid:
  map: |
    . . . +1
    . # . -1
    S . . .
  rewards: state    # the 4th edition pays on entry, and Berkeley's CS188 on exit
  living: r
  slip: 0.2
  names: "{x},{y}"
at: {r: -0.04}
