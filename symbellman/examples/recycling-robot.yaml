title: A robot that searches, waits or recharges (Sutton and Barto, 2nd edition, Example 3.3)
transitions:
  high:
    search: {to: {high: alpha, low: 1 - alpha}, reward: r_search}
    wait: {to: high, reward: r_wait}
  low:
    search:
      - {to: low, probability: beta, reward: r_search}
      - {to: high, probability: 1 - beta, reward: -3}    # the battery ran flat, and it was rescued
    wait: {to: low, reward: r_wait}
    recharge: {to: high, reward: 0}
policy: {high: search, low: recharge}
# The book gives no numbers. To optimize, choose some:
# at: {alpha: 0.8, beta: 0.4, r_search: 2, r_wait: 1, gamma: 0.9}
