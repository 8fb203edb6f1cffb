import pytest
from returns.result import Failure, Result, Success

from webstages.pipeline import Choice, Pipeline, alternative, group, run, stage, wrapper


def tagging(name):
    return stage(name, lambda value: Success(f"{name}({value})"))


def starting(letter, step):
    return alternative(lambda value: value.startswith(letter), step)


def length(text: str) -> Result[int, str]:
    return Success(len(text))


def digits(number: int) -> Result[str, str]:
    return Success(str(number))


@pytest.fixture
def pick():
    choice = Choice(
        starting("a", group("a", tagging("a1"), tagging("a2"))),
        starting("b", tagging("b")),
        otherwise=lambda value: Failure(f"not {value}"),
    )
    return Pipeline(group("pick", choice), tagging("end"))


def result(pipeline, value):
    return run(pipeline(value), {})


def test_the_first_alternative_that_accepts_runs(pick):
    assert repr(pick) == "pick[ a[ a1 > a2 ] | b ] > end"
    assert [result(pick, value) for value in "abc"] == [
        Success("end(a2(a1(a)))"),
        Success("end(b(b))"),
        Failure("not c"),
    ]


@pytest.mark.parametrize(
    ("edit", "value", "outcome"),
    [
        (
            lambda pick: pick.insert_before("b", starting("b", tagging("x"))),
            "b",
            Success("end(x(b))"),
        ),
        (
            lambda pick: pick.insert_after("b", starting("", tagging("x"))),
            "b",
            Success("end(b(b))"),
        ),
        (
            lambda pick: pick.insert_after("b", starting("", tagging("x"))),
            "c",
            Success("end(x(c))"),
        ),
        (lambda pick: pick.replace("a", tagging("x")), "a", Success("end(x(a))")),
        (lambda pick: pick.replace("a", starting("c", tagging("x"))), "a", Failure("not a")),
        (lambda pick: pick.replace("a2", tagging("x")), "a", Success("end(x(a1(a)))")),
        (lambda pick: pick.without("a1"), "a", Success("end(a2(a))")),
        (lambda pick: pick.without("a"), "a", Failure("not a")),
        (lambda pick: pick.without("pick"), "a", Success("end(a)")),
    ],
)
def test_the_four_edits_reach_into_it(pick, edit, value, outcome):
    assert result(edit(pick), value) == outcome


def test_a_choice_is_checked_when_it_is_built(pick):
    with pytest.raises(TypeError, match=r"must say what it accepts: make it with alternative\(\)"):
        pick.insert_before("b", tagging("x"))
    with pytest.raises(TypeError, match=r"^A choice stands alone"):
        Pipeline(pick["pick"].inner)
    with pytest.raises(TypeError, match="'length' gives int, but the choice's output takes str"):
        Choice(starting("a", stage("length", length)), otherwise=Failure, gives=str)


def test_a_choice_takes_its_wrapper_s_types_and_keeps_them_through_edits():
    def around(inner: Pipeline[str, int], text: str):
        return inner(text)

    choice = Choice(starting("a", tagging("a")), otherwise=Failure)
    edited = Pipeline(wrapper("around", around, choice)).replace("a", tagging("b"))
    assert (edited["around"].inner.takes, edited["around"].inner.gives) == (str, int)
    with pytest.raises(TypeError) as caught:
        edited.replace("b", stage("digits", digits))
    assert str(caught.value) == "The choice's input gives str, but stage 'digits' takes int."


def test_a_group_has_the_types_of_its_steps():
    made = group("both", stage("length", length))
    assert (made.takes, made.gives) == (str, int)


def test_a_test_that_raises_is_named(pick):
    with pytest.raises(AttributeError) as caught:
        result(pick, 1)
    assert caught.value.__notes__ == ["in stage 'a'", "in stage 'pick'"]


def test_a_pipeline_answers_for_its_names(pick):
    assert ("a2" in pick, "z" in pick, 1 in pick) == (True, False, False)
    assert list(pick) == ["pick", "a", "a1", "a2", "b", "end"]
