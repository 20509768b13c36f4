title: A 4×4 grid that ends in two corners (Sutton and Barto, 2nd edition, Example 4.1)
gamma: 1
grid:
  map: |
    T . . .
    . . . .
    . . . .
    . . . T
  cells:
    T: {terminal: true, name: T}    # both corners are one state
  living: -1
  names: "{index}"
policy: uniform
