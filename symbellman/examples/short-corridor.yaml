title: A corridor whose middle cell swaps left and right (Sutton and Barto, 2nd edition, Example 13.1)
gamma: 1
terminal: [G]
transitions:
  s1:
    right: {to: s2, reward: -1}
    left: {to: s1, reward: -1}
  s2:
    right: {to: s1, reward: -1}
    left: {to: s3, reward: -1}
  s3:
    right: {to: G, reward: -1}
    left: {to: s2, reward: -1}
policy:    # the cells look alike, so each goes right with the same probability
  s1: {right: p, left: 1 - p}
  s2: {right: p, left: 1 - p}
  s3: {right: p, left: 1 - p}
