title: A student's day with choices (David Silver's UCL course, lecture 2)
gamma: 1
terminal: [Sleep]
transitions:
  C1:
    study: {to: C2, reward: -2}
    facebook: {to: FB, reward: -1}
  FB:
    facebook: {to: FB, reward: -1}
    quit: {to: C1, reward: 0}
  C2:
    study: {to: C3, reward: -2}
    sleep: {to: Sleep, reward: 0}
  C3:
    study: {to: Sleep, reward: 10}
    pub: {to: {C1: 0.2, C2: 0.4, C3: 0.4}, reward: 1}
policy: uniform
