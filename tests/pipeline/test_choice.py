import pytest
from returns.result import Failure, Result, Success

from webstages.pipeline import Choice, Pipeline, alternative, group, run, stage


def tagging(name):
    return stage(name, lambda value: Success(f"{name}({value})"))


def starting(letter, step):
    return alternative(lambda value: value.startswith(letter), step)


PICK = Pipeline(
    group(
        "pick",
        Choice(
            starting("a", group("a", tagging("a1"), tagging("a2"))),
            starting("b", tagging("b")),
            otherwise=lambda value: Failure("nobody"),
        ),
    ),
    tagging("end"),
)


def result(pipeline, value):
    return run(pipeline(value), {})


def test_the_first_alternative_that_accepts_runs():
    assert repr(PICK) == "pick[ a[ a1 > a2 ] | b ] > end"
    assert [result(PICK, value) for value in "abc"] == [
        Success("end(a2(a1(a)))"),
        Success("end(b(b))"),
        Failure("nobody"),
    ]


@pytest.mark.parametrize(
    ("edited", "value", "outcome"),
    [
        (PICK.insert_before("b", starting("b", tagging("x"))), "b", Success("end(x(b))")),
        (PICK.insert_after("b", starting("", tagging("x"))), "b", Success("end(b(b))")),
        (PICK.insert_after("b", starting("", tagging("x"))), "c", Success("end(x(c))")),
        (PICK.replace("a", tagging("x")), "a", Success("end(x(a))")),
        (PICK.replace("a", starting("c", tagging("x"))), "a", Failure("nobody")),
        (PICK.replace("a2", tagging("x")), "a", Success("end(x(a1(a)))")),
        (PICK.without("a1"), "a", Success("end(a2(a))")),
        (PICK.without("a"), "a", Failure("nobody")),
        (PICK.without("pick"), "a", Success("end(a)")),
    ],
)
def test_the_four_edits_reach_into_it(edited, value, outcome):
    assert result(edited, value) == outcome


def test_a_choice_is_checked_when_it_is_built():
    def length(text: str) -> Result[int, str]:
        return Success(len(text))

    with pytest.raises(TypeError, match="must say what it accepts"):
        PICK.insert_before("b", tagging("x"))
    with pytest.raises(TypeError, match="stands alone"):
        Pipeline(PICK["pick"].inner)
    with pytest.raises(TypeError, match="gives int, but the choice's output takes str"):
        Choice(starting("a", stage("length", length)), otherwise=Failure, gives=str)


def test_a_test_that_raises_is_named():
    with pytest.raises(AttributeError) as caught:
        result(PICK, 1)
    assert caught.value.__notes__ == ["in stage 'a'", "in stage 'pick'"]


def test_a_pipeline_answers_for_its_names():
    assert ("a2" in PICK, "z" in PICK, 1 in PICK) == (True, False, False)
    assert list(PICK) == ["pick", "a", "a1", "a2", "b", "end"]
