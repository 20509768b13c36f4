title: A student's day as a reward process (David Silver's UCL course, lecture 2)
terminal: [Sleep]
transitions:    # each reward is paid on leaving the state
  C1: {to: {C2: 0.5, FB: 0.5}, reward: -2}
  C2: {to: {C3: 0.8, Sleep: 0.2}, reward: -2}
  C3: {to: {Pass: 0.6, Pub: 0.4}, reward: -2}
  Pass: {to: Sleep, reward: 10}
  Pub: {to: {C1: 0.2, C2: 0.4, C3: 0.4}, reward: 1}
  FB: {to: {C1: 0.1, FB: 0.9}, reward: -1}
at: {gamma: 0.9}    # the lecture also shows 0 and 1
