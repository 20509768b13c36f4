"""The commands about the best policy, and the dynamic-programming algorithms that find it."""

from typing import Any

import symbellman as sb
from symbellman.cli.arguments import Arguments, Commands, add_policy, add_selection, command

RANK = 2
_TABLE = "'{s0: 1, s1: 2}' or a YAML file; a state left out is 0"


def register(commands: Commands) -> None:
    add_selection(command(commands, "optimize", _optimize, "find the optimal values and every best action"))
    regimes = command(commands, "regimes", _regimes, "find the best policy for every value of one symbol")
    _add_parameter(regimes)
    add_selection(regimes)
    add_policy(command(commands, "optimality-conditions", _conditions, "find when the problem's policy is optimal"))
    best = command(commands, "best-parameter", _best_parameter, "find the best value of a policy's symbol")
    _add_parameter(best)
    add_policy(best)
    best.add_argument("--start", help="a state or '{s0: 0.5, s1: 0.5}' (default: the first state)")

    sweep = command(commands, "iterative-evaluation", _iterative_evaluation, "sweep the policy's values k times")
    _add_sweeps(sweep)
    add_policy(sweep)
    _add_sweeps(command(commands, "value-iteration", _value_iteration, "sweep towards the optimal values k times"))
    backup = command(commands, "backup", _backup, "back up one state once, from given values")
    backup.add_argument("--state", required=True)
    backup.add_argument("--values", help=_TABLE)
    backup.add_argument("--optimal", action="store_true", help="take the best action, not the policy's average")
    add_policy(backup)
    greedy = command(commands, "greedy", _greedy, "find the greedy policy for given values")
    greedy.add_argument("--values", required=True, help=_TABLE)
    iteration = command(commands, "policy-iteration", _policy_iteration, "evaluate and improve, round by round")
    add_policy(iteration, "where to start (default: the problem's policy)")
    add_selection(iteration)
    induction = command(commands, "backward-induction", _backward_induction, "solve a finite horizon")
    induction.add_argument("--horizon", type=int, required=True, metavar="N")
    induction.add_argument("--final", help=f"the values at the end: {_TABLE}")


def _add_parameter(group: Any) -> None:
    group.add_argument("--parameter", metavar="NAME", help="the symbol (default: the one without a value)")
    group.add_argument("--interval", nargs=2, metavar=("LOW", "HIGH"), help="default: all valid values; -inf works")


def _add_sweeps(group: Any) -> None:
    group.add_argument("--sweeps", type=int, required=True, metavar="K")
    group.add_argument("--in-place", action="store_true", help="use each new value at once (default: synchronous)")
    group.add_argument("--initial", help=f"one number, or {_TABLE}")
    group.add_argument("--state", help="show only this state")


def _optimize(arguments: Arguments) -> object:
    from symbellman.cli import inputs

    return inputs.on_model(arguments, sb.optimize)


def _regimes(arguments: Arguments) -> object:
    from symbellman.cli import inputs

    parameter = arguments.parameter or next(iter(inputs.fixed_model(arguments).symbols), "gamma")
    return inputs.on_model(arguments, lambda mdp: sb.regimes(mdp, parameter, arguments.interval), free=parameter)


def _conditions(arguments: Arguments) -> object:
    from symbellman.cli import inputs

    return inputs.on_policy(arguments, sb.optimality_conditions)


def _best_parameter(arguments: Arguments) -> object:
    from symbellman.cli import inputs

    def best(mdp: "sb.MDP", policy: "sb.Policy") -> Any:
        start = inputs.typed_start(arguments.start, mdp) if arguments.start else None
        return sb.best_parameter(mdp, policy, arguments.parameter, start=start, interval=arguments.interval)

    return inputs.on_policy(arguments, best, free=arguments.parameter)


def _sweeping(arguments: Arguments) -> dict[str, Any]:
    from symbellman.cli import inputs

    initial = inputs.typed_values(arguments.initial, "--initial")
    return {"sweeps": arguments.sweeps, "in_place": arguments.in_place, "initial": initial}


def _iterative_evaluation(arguments: Arguments) -> object:
    from symbellman.cli import inputs

    return inputs.on_policy(arguments, lambda mdp, policy: sb.iterative_evaluation(mdp, policy, **_sweeping(arguments)))


def _value_iteration(arguments: Arguments) -> object:
    from symbellman.cli import inputs

    return inputs.on_model(arguments, lambda mdp: sb.value_iteration(mdp, **_sweeping(arguments)))


def _backup(arguments: Arguments) -> object:
    from symbellman.cli import inputs

    values = inputs.typed_values(arguments.values, "--values")
    on = inputs.on_model if arguments.optimal else inputs.on_policy
    return on(arguments, lambda mdp, *policy: sb.backup(mdp, values, arguments.state, *policy))


def _greedy(arguments: Arguments) -> object:
    from symbellman.cli import inputs

    return inputs.on_model(arguments, lambda mdp: sb.greedy(mdp, inputs.typed_values(arguments.values, "--values")))


def _policy_iteration(arguments: Arguments) -> object:
    from symbellman.cli import inputs

    has_policy = arguments.policy is not None or inputs.open_problem(arguments)[0].policy is not None
    return (inputs.on_policy if has_policy else inputs.on_model)(arguments, sb.policy_iteration)


def _backward_induction(arguments: Arguments) -> object:
    from symbellman.cli import inputs

    final = inputs.typed_values(arguments.final, "--final")
    return inputs.on_model(arguments, lambda mdp: sb.backward_induction(mdp, arguments.horizon, final=final))
