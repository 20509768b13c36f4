title: A car that earns double when fast, and may overheat (Berkeley CS188)
gamma: 0.5
terminal: [overheated]
transitions:
  cool:
    slow: {to: cool, reward: 1}
    fast: {to: {cool: 0.5, warm: 0.5}, reward: 2}
  warm:
    slow: {to: {cool: 0.5, warm: 0.5}, reward: 1}
    fast: {to: overheated, reward: -10}
policy: {cool: slow, warm: slow}
