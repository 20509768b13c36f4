"""The commands about a given policy."""

import symbellman as sb
from symbellman.cli.arguments import Arguments, Commands, add_policy, add_selection, command

RANK = 1


def register(commands: Commands) -> None:
    solve = command(commands, "solve", _solve, "evaluate the problem's policy in closed form")
    add_policy(solve)
    add_selection(solve)
    solve.add_argument("--method", choices=("elimination", "matrix"), help="how the working solves the system")
    equations = command(commands, "equations", _equations, "write the Bellman equations without solving them")
    add_policy(equations)
    add_selection(equations)
    equations.add_argument("--optimal", action="store_true", help="the optimality equations")
    occupancy = command(commands, "occupancy", _occupancy, "find the discounted occupancy of each state")
    add_policy(occupancy)
    occupancy.add_argument("--start", required=True, help="a state, or '{s0: 0.5, s1: 0.5}'")
    occupancy.add_argument("--of", choices=("V", "Q"), type=str.upper, help="of states (default) or of actions")
    occupancy.add_argument("--visits", action="store_true", help="leave out the factor 1 - γ")
    add_policy(command(commands, "average", _average, "find the long-run reward per step"))


def _solve(arguments: Arguments) -> int:
    from symbellman.cli import inputs, outputs

    return outputs.report(inputs.derived_then_set(sb.evaluate, *inputs.model_and_policy(arguments)), arguments)


def _equations(arguments: Arguments) -> int:
    from symbellman.cli import inputs, outputs

    of, arguments.of = arguments.of or "V", None
    if arguments.optimal:
        return outputs.report(sb.optimality_equations(inputs.fixed_model(arguments), of), arguments)
    return outputs.report(sb.expectation_equations(*inputs.fixed(*inputs.model_and_policy(arguments)), of), arguments)


def _occupancy(arguments: Arguments) -> int:
    from symbellman.cli import inputs, outputs

    mdp, policy, values = inputs.model_and_policy(arguments)
    start = inputs.typed_start(arguments.start, mdp)
    result = inputs.derived_then_set(
        lambda *given: sb.occupancy(*given, start=start, normalized=not arguments.visits), mdp, policy, values
    )
    return outputs.report(result, arguments)


def _average(arguments: Arguments) -> int:
    from symbellman.cli import inputs, outputs

    return outputs.report(inputs.derived_then_set(sb.average_reward, *inputs.model_and_policy(arguments)), arguments)
