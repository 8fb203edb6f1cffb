import gc
import weakref
from collections.abc import Generator
from functools import partial
from typing import Any, Literal, Optional, TypeVar

import pytest
from attrs import astuple
from returns.result import Failure, Result, Success

from webstages.pipeline import Pipeline, run, stage, wrapper
from webstages.pipeline.compose import Attachment
from webstages.pipeline.type_checks import annotations

T = TypeVar("T")


def parse(text: str) -> Result[int, str]:
    return Success(int(text)) if text.isdigit() else Failure("not a number")


def double(number: int) -> Result[int, str]:
    return Success(2 * number)


def add(amount: int, number: int) -> Result[int, str]:
    return Success(number + amount)


def show(number: int) -> Result[str, str]:
    return Success(f"={number}")


def twice(inner: Pipeline[int, int], number: int) -> Generator[Any, Any, Result[int, str]]:
    return (yield from inner((yield from inner(number)).unwrap()))


ADD = stage("add", partial(add, 1))
SUMS = Pipeline(
    stage("parse", parse), wrapper("twice", twice, stage("double", double)), stage("show", show)
)


def result(pipeline, value="3"):
    return run(pipeline(value), {})


def refusal(kind, build):
    with pytest.raises(kind) as caught:
        build()
    return str(caught.value)


def test_stages_run_in_order_until_one_fails():
    assert result(SUMS) == Success("=12")
    assert result(SUMS, "x") == Failure("not a number")
    assert result(Pipeline()) == Success("3")


@pytest.mark.parametrize(
    ("edit", "shape", "value"),
    [
        (lambda: SUMS.replace("double", ADD), "parse > twice[ add ] > show", "=5"),
        (lambda: SUMS.insert_before("double", ADD), "parse > twice[ add > double ] > show", "=18"),
        (lambda: SUMS.insert_after("double", ADD), "parse > twice[ double > add ] > show", "=15"),
        (
            lambda: SUMS.insert_after("twice", Pipeline(ADD)),
            "parse > twice[ double ] > add > show",
            "=13",
        ),
        (lambda: SUMS.without("double"), "parse > twice[  ] > show", "=3"),
        (lambda: SUMS.without("twice"), "parse > double > show", "=6"),
    ],
)
def test_edits_find_a_name_at_any_depth_and_leave_the_original(edit, shape, value):
    edited = edit()
    assert (repr(edited), result(edited)) == (shape, Success(value))
    assert SUMS.names == ("parse", "twice", "double", "show")


def test_an_unknown_name_lists_the_valid_ones():
    message = refusal(ValueError, lambda: SUMS.without("dobule"))
    assert message == "No stage is named 'dobule'. Stages: parse, twice, double, show."


def test_names_are_unique_at_every_depth():
    message = refusal(ValueError, lambda: SUMS.insert_after("parse", stage("double", double)))
    assert message == "Two stages are named 'double': names must be unique."


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (
            lambda: SUMS.without("parse"),
            "The pipeline's input gives str, but stage 'twice' takes int.",
        ),
        (
            lambda: SUMS.without("show"),
            "Stage 'twice' gives int, but the pipeline's output takes str.",
        ),
        (
            lambda: SUMS.insert_after("show", ADD),
            "Stage 'show' gives str, but stage 'add' takes int.",
        ),
        (
            lambda: wrapper("twice", twice, stage("show", show)),
            "Stage 'show' gives str, but the pipeline's output takes int.",
        ),
        (
            lambda: wrapper("twice", twice, stage("parse", parse)),
            "The pipeline's input gives int, but stage 'parse' takes str.",
        ),
        (lambda: Pipeline(3), "3 is not a stage: name it with stage(name, function)."),
        (
            lambda: stage("none", lambda *, only: 1),
            "Stage 'none' must take one positional argument.",
        ),
    ],
)
def test_composition_checks_every_joint_and_both_ends(build, message):
    assert refusal(TypeError, build) == message


def typed(takes, returns):
    def function(value):
        return Success(value)

    function.__annotations__ = {"value": takes, "return": returns}
    return stage("typed", function)


@pytest.mark.parametrize(
    ("returns", "takes"),
    [
        (Result[bool, str], int),
        (Result[int, str], int | None),
        (Result[int, str], Optional[int]),  # noqa: UP045
        (Success[int] | Failure[str], int),
        (Result[list[int], str], list[int]),
        (Generator[Any, Any, Result[int, str]], int),
        (Generator, int),
        (Result, int),
        (Failure[str], int),
        (Any, int),
        (Result[T, str], int),
        (Result[int, str], Literal[1]),
        ("OnlyForTypeCheckers", int),
        (Result[int, str], "OnlyForTypeCheckers"),
    ],
)
def test_types_that_fit(returns, takes):
    first = typed(str, returns)
    second = stage("second", typed(takes, Any).function)
    assert result(Pipeline(first, second)) == Success("3")


@pytest.mark.parametrize(
    ("returns", "shown"),
    [
        (Result[int | None, str], "int | NoneType"),
        (Success[int] | Success[str], "int | str"),
        (Success[str] | Failure[int], "str"),
        ("Result[str, int]", "str"),
        (Generator[int, int, Result[str, int]], "str"),
    ],
)
def test_types_that_do_not_fit(returns, shown):
    message = refusal(TypeError, lambda: Pipeline(typed(str, returns), ADD))
    assert message == f"Stage 'typed' gives {shown}, but stage 'add' takes int."


def test_a_stage_must_return_a_result():
    message = refusal(TypeError, lambda: typed(int, int))
    assert message == "A stage returns a Result, not int: wrap the value in Success."
    assert "not None:" in refusal(TypeError, lambda: typed(int, None))


def test_an_async_function_is_no_stage():
    async def later(value):
        return Success(value)

    message = refusal(TypeError, lambda: stage("later", later))
    assert message == "Stage 'later' is async: make it a generator that yields effects."


def test_untyped_stages_fit_anywhere_and_ends_default_to_the_outer_steps():
    loose = wrapper("loose", lambda inner, value: inner(value), ADD, stage("show", show))
    assert (loose.takes, loose.inner.takes, loose.inner.gives) == (Any, int, str)
    assert result(Pipeline(stage("parse", parse), loose)) == Success("=4")
    assert (Pipeline().takes, Pipeline().gives) == (Any, Any)
    typed_wrapper = wrapper("twice", twice, ADD)
    assert (typed_wrapper.takes, typed_wrapper.gives) == (int, int)


def test_a_partial_has_the_types_of_the_arguments_that_are_left():
    def repeat(text: str, times: int) -> Result[str, str]:
        return Success(text * times)

    by_place, by_name = stage("a", partial(repeat, "x")), stage("b", partial(repeat, times=2))
    assert [(made.takes, made.gives) for made in (by_place, by_name)] == [(int, str), (str, str)]


def test_reading_a_closure_s_types_does_not_keep_it_alive():
    watched = weakref.ref(typed(int, Any).function)
    gc.collect()
    assert watched() is None


def lasting(number: int, text: str):
    return Success(text)


def test_a_partial_s_keywords_count_and_a_lasting_function_is_read_once():
    assert annotations(partial(lasting, text="a"))[0] == [int]
    assert annotations(lasting) is annotations(lasting)


def test_edits_by_a_stage_s_name_ignore_its_attachment():
    sums = SUMS.replace("twice", Attachment(*astuple(SUMS["twice"], recurse=False)))
    assert repr(sums.insert_before("double", ADD)) == "parse > add > twice[ double ] > show"
    assert repr(sums.insert_after("double", ADD)) == "parse > twice[ double ] > add > show"
    assert repr(sums.without("double")) == "parse > show"
    assert repr(sums.replace("double", ADD)) == "parse > twice[ add ] > show"
    assert repr(sums.without("twice")) == "parse > double > show"
    both = sums.replace("double", Pipeline(ADD, SUMS["double"]))
    assert repr(both.without("double")) == "parse > twice[ add ] > show"
