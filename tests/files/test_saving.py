import csv
import json
import re

import gymnasium
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import symbellman as sb
from tests.support.models import NUMBER_SPLITS, SYMBOL_SPLITS, problems

SUFFIXES = [".yaml", ".json", ".csv", ".tsv"]
LABELS = ["=1+1", "+x", "-1", "@a", "'=b", "'c", "null", "~", "no", "007", "<<", "to", "1/3", "a;=1", 'q"q', "a,b", "#"]
LABELS += ["前往s2", "🙂", "two\nlines", "\t=2", "terminal", "state", '="x"', "a\u2028b"]
REWARDS = ["0", "-1", "-2/3", "0.5", "-lambda", "exp(θ)", "sqrt(2)/2", "123456.3333333333", "10^30", "pi(a|s)"]


def reloaded(thing, path, **options):
    sb.save(thing, path, **options)
    return sb.load(path)


@given(problems(NUMBER_SPLITS + SYMBOL_SPLITS, REWARDS), st.sampled_from([None, 0, 1, "0.9", "1/3", "beta"]))
def test_a_model_loads_back_equal(tmp_path, problem, gamma):
    rows, terminal, policy = problem
    mdp = sb.MDP(rows, terminal, gamma)
    for suffix in SUFFIXES:
        again = reloaded(mdp, tmp_path / f"model{suffix}").mdp
        assert (again, again.states, again.actions) == (mdp, mdp.states, mdp.actions)
    expected = sb.epsilon_greedy(mdp, policy, 0)
    assert sb.epsilon_greedy(mdp, reloaded(mdp, tmp_path / "p.yaml", policy=policy).policy, 0) == expected


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("has_actions", [True, False])
def test_labels_stay_text(tmp_path, suffix, has_actions):
    pairs = zip(LABELS, [*LABELS[1:], "end"], strict=True)
    mdp = sb.MDP([(state, state if has_actions else None, after, 1, "-r") for state, after in pairs], ["end", "=far"])
    assert reloaded(mdp, tmp_path / f"model{suffix}").mdp == mdp


def test_no_cell_of_a_table_is_live(tmp_path):
    sb.save(sb.MDP([(label, label, label, 1, "-r") for label in LABELS], gamma="1/3"), tmp_path / "model.csv")
    with (tmp_path / "model.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {"'=1+1", "'-r", "'1/3"} <= cells
    assert [cell for cell in cells if re.match(r"\s*[-=+@]", cell)] == ["-1"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_episodes_keep_their_endings(tmp_path, suffix):
    for lines in (["A go 1 B stay -1/3", "B go 0 A", "B go 0 A stay"], ["A, r; B, 2", "A, 0, B"]):
        episodes = tuple(map(sb.Episode, lines))
        again = reloaded(sb.Problem(episodes=episodes, gamma="0.9"), tmp_path / f"log{suffix}")
        assert (again.episodes, again.gamma) == (episodes, "0.9")


def test_other_labels_become_text_that_other_parsers_read_alike(tmp_path):
    lake = sb.from_gymnasium(gymnasium.make("FrozenLake-v1"), 0.9)
    again = reloaded(lake, tmp_path / "lake.yaml").mdp
    assert again == sb.MDP([(*map(str, row[:3]), *row[3:]) for row in lake.rows], map(str, lake.terminal), 0.9)
    assert repr(sb.optimize(again)) == repr(sb.optimize(lake))
    sb.save(lake, tmp_path / "lake.json")
    tables = yaml.safe_load((tmp_path / "lake.yaml").read_text()), json.loads((tmp_path / "lake.json").read_text())
    assert tables[0]["layout"] == tables[1]["layout"]


@pytest.mark.parametrize(
    ("thing", "name", "message"),
    [
        (sb.MDP([("s ", "s ", 1, 0)]), "old.csv", "would not load back the same"),
        (sb.MDP([("", "", 1, 0)]), "old.yaml", "empty"),
        (sb.example("race-car"), "old.csv", "only a model or only episodes"),
        (sb.example("race-car"), "old.xlsx", "does not give a format"),
        (sb.Problem(), "old.yaml", "neither"),
        ("race-car", "old.yaml", "not a str"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_leaves_the_old_file(tmp_path, thing, name, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(sb.SymbellmanError, match=message):
        sb.save(thing, tmp_path / name)
    assert (tmp_path / name).read_text() == "old"


def test_converting_on_the_command_line(run, tmp_path):
    assert run("convert", "forest", "--set", "p=1/3", "-o", tmp_path / "forest.csv")[0] == 0
    assert sb.load(tmp_path / "forest.csv").mdp == sb.example("forest").mdp_at(p="1/3")
    assert json.loads(run("convert", "forest", "--set", "p=1/3", "--format", "json")[1])["at"]["p"] == "1/3"
