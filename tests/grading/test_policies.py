import json
import pickle

import pytest
from hypothesis import assume, given

import symbellman as sb
from tests.support.coursework import model
from tests.support.models import deterministic_policies, limits, problems


def test_sets_of_actions_and_policies():
    result = sb.optimize(model("cs221-dice", gamma="0.9"))
    assert all(sb.check(answer, result.actions["in"]) for answer in ({"stay", "quit"}, "quit, stay", r"\{stay, quit\}"))
    assert "leaves out quit" in str(sb.check("stay", result.actions["in"]))
    assert sb.check({"in": ["quit", "stay"]}, result.actions)
    assert not sb.check({"in": ["quit"]}, result.actions)
    for choice in ("stay", "quit", {"stay": 0.3, "quit": 0.7}):
        assert sb.check({"in": choice}, result.policy)
    assert not any(sb.check(answer, result.policy) for answer in ({}, {"in": "run"}, {"in": {"stay": 0.3}}, {"in": []}))
    assert not sb.check({"in": "quit"}, sb.optimize(model("cs221-dice")).policy)


def test_a_policy_of_tied_actions_fails_if_it_never_collects():
    result = sb.optimize(sb.MDP([("s", "wait", "s", 1, 0), ("s", "go", "end", 1, 1)], ["end"], gamma=1))
    assert sb.check({"s": "go"}, result)
    assert "never collect" in str(sb.check({"s": "wait"}, result.policy))
    assert "never collect" in str(sb.check("wait", result.policy["s"]))
    assert sb.check({"wait": 0.5, "go": 0.5}, result.policy["s"])


@pytest.mark.parametrize("labels", [("up", "go left", "a&b"), (0, 1, 2), ((0, 1), (1, 0), (0, -1))])
def test_one_state_of_a_policy_takes_any_tied_action(labels):
    first, tied, worse = labels
    result = sb.optimize(sb.MDP([("s", action, "e", 1, int(action != worse)) for action in labels], ["e"], 0.9))
    chosen = result.policy["s"]
    assert [sb.check(action, chosen).status for action in labels] == ["correct", "correct", "wrong"]
    assert "Not among the best" in str(sb.check(worse, chosen))
    assert tied == sb.expected(chosen)
    assert (chosen, hash(chosen), repr(chosen)) == (first, hash(first), repr(first))
    assert json.dumps(chosen) == json.dumps(first)
    assert type(pickle.loads(pickle.dumps(chosen))) is type(first)
    assert not sb.check(tied, first)


@given(problems(rewards=["0", "0", "0", "0", "1", "-1"], most_states=3))
def test_choices_pass_exactly_when_an_optimal_policy_makes_them(problem):
    rows, terminal, _ = problem
    try:
        result = sb.optimize(sb.MDP(rows, terminal, 1))
    except sb.DivergenceError:
        assume(False)
    optimal = []
    for policy in deterministic_policies(rows):
        values, settles = limits(rows, policy)
        is_optimal = settles and all(abs(value - result.V[state]) < 1e-20 for state, value in values.items())
        assert bool(sb.check(policy, result.policy)) == is_optimal
        optimal += [policy] * is_optimal
    for state, action, *_ in rows:
        assert bool(sb.check(action, result.policy[state])) == any(action in policy[state] for policy in optimal)


@pytest.mark.parametrize(
    ("answers", "status"),
    [("π*(A): wait", 1), ("π*(A): swap", 0), ("π*(A): swap\nπ*(B): go", 0), ("π*(A): swap\nπ*(B): swap", 1)],
)
def test_choices_given_one_by_one_must_be_optimal_together(run, tmp_path, answers, status):
    moves = {
        state: {"wait": {"to": state}, "swap": {"to": other}, "go": {"to": "end", "reward": 1}}
        for state, other in ("AB", "BA")
    }
    (tmp_path / "problem.json").write_text(json.dumps({"gamma": 1, "terminal": ["end"], "transitions": moves}))
    (tmp_path / "answers.yaml").write_text(answers, encoding="utf-8")
    assert run("check", tmp_path / "problem.json", tmp_path / "answers.yaml")[0] == status
