import json

import pytest
from sympy import Rational

import symbellman as sb
from symbellman.examples.catalogue import example_names
from tests.support.coursework import case, model, rounds_to, same


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("gridworld", "sb-grid5-random"),
        ("small-gridworld", "sb-fig4-1-sweeps"),
        ("recycling-robot", "sb-recycling-robot"),
        ("gambler", "sb-gambler"),
        ("short-corridor", "sb-short-corridor"),
        ("student-mdp", "silver-student-mdp-random"),
        ("race-car", "cs188-racecar"),
        ("forest", "mdptoolbox-forest"),
    ],
)
def test_the_model_is_the_source_s(name, source):
    assert sb.example(name).mdp_at() == model(source)


@pytest.mark.parametrize(
    ("command", "name", "source", "table"),
    [
        ("solve", "gridworld", "sb-grid5-random", "V"),
        ("optimize", "gridworld", "sb-grid5-optimal", "V"),
        ("solve", "small-gridworld", "sb-fig4-1-sweeps", "V_limit"),
        ("optimize", "four-by-three", "aima-4x3", "V"),
        ("optimize", "gambler", "sb-gambler", "V"),
        ("solve", "short-corridor", "sb-short-corridor", "V"),
        ("solve", "student-mdp", "silver-student-mdp-random", "V"),
        ("solve", "race-car", "cs188-racecar", "V_always_slow"),
        ("optimize", "race-car", "cs188-racecar", "V_limit"),
        ("optimize", "forest", "mdptoolbox-forest", "V_infinite"),
    ],
)
def test_the_command_gives_the_book_s_answer(run, command, name, source, table):
    values = json.loads(run(command, name, "--format", "json")[1])["V"]
    assert all(same(values[state], value) for state, value in case(source)["exact"][table].items())


def test_the_reward_processes():
    walk = sb.evaluate(sb.example("random-walk").mdp_at())
    assert [walk.V[state] for state in "ABCDE"] == [Rational(sixths, 6) for sixths in range(1, 6)]
    student, published = sb.example("student-chain"), case("silver-student-mrp")["published"]["V_at_gamma"]
    for gamma, mdp in (("0.9", student.mdp_at()), ("1", student.mdp_at(γ=1))):
        assert all(rounds_to(sb.evaluate(mdp).V[state], value) for state, value in published[gamma].items())


@pytest.mark.parametrize("name", example_names())
def test_each_is_listed_and_prints_as_a_file_to_edit(run, tmp_path, name):
    problem = sb.example(name)
    assert json.loads(run("examples", "--format", "json")[1])[name] == problem.title
    assert run("examples", name, "-o", tmp_path / "copy.yaml")[0] == 0
    assert sb.load(tmp_path / "copy.yaml").mdp_at() == problem.mdp_at()
