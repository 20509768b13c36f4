import pytest

import symbellman as sb
from tests.support.models import HALF_AND_HALF, two_state

RESULT = sb.evaluate(two_state(0.9), HALF_AND_HALF)
EQUALITY = r"= == := ＝ ：＝ ≐ ≡ ≔ \doteq \equiv \coloneqq ≈ ~= ≅ ≃ \approx \simeq \cong"


@pytest.mark.parametrize("sign", EQUALITY.split())
@pytest.mark.parametrize(("value", "status"), [("10/11", "correct"), ("9/11", "wrong")])
def test_answers_and_derivations_know_the_same_signs_of_equality(sign, value, status):
    line = f"V(s0) {sign} {value}"
    assert sb.check(line, RESULT.V["s0"]).status == status
    assert sb.check(f"V(s1) {sign} 0, {line}", RESULT.V).status == status
    assert sb.check_steps([line], RESULT).status == status


@pytest.mark.parametrize(
    ("signs", "true", "false"),
    [(r"<= ≤ ⩽ \le \leqslant < \lt", "1", "0"), (r">= ≥ \geq > \gt", "-1", "1"), (r"!= ≠ \ne \neq", "1", "10/11")],
)
def test_an_inequality_is_a_step_but_never_an_answer(signs, true, false):
    for sign in signs.split():
        assert sb.check_steps([f"V(s0) {sign} {true}"], RESULT)
        assert sb.check_steps([f"V(s0) {sign} {false}"], RESULT).status == "wrong"
        assert sb.check(f"V(s0) {sign} 10/11", RESULT.V["s0"]).status == "unreadable"


def test_a_false_link_is_placed_on_its_own_line_after_signs_of_two_characters():
    assert sb.check_steps(["0 <= V(s0) <= 1", "= 2"], RESULT).first_error == 1


def test_a_label_may_hold_a_sign():
    result = sb.evaluate(sb.MDP([("x<=3", "x≡4", 1, 1), ("x≡4", "end", 1, 2)], ["end"], 1))
    assert sb.check_steps(["V(x≡4) = 2", "V(x<=3) = 1 + V(x≡4) = 3"], result)
    assert sb.check_steps(["V(x<=3) = 2"], result).status == "wrong"
