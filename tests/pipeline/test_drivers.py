import asyncio
import itertools
import threading

import pytest
from attrs import frozen
from returns.result import Failure, Success

from webstages.pipeline import Effect, Event, Pipeline, Tracer, arun, run, stage, wrapper
from webstages.policies import Problem


@frozen
class Ask(Effect[int]):
    number: int


def asking(number):
    return Success((yield from Ask(number)))


ASKING = Pipeline(stage("asking", asking))


@pytest.fixture(params=["sync", "async"])
def drive(request):
    return run if request.param == "sync" else lambda *given: asyncio.run(arun(*given))


def test_an_effect_is_answered_by_the_handler_of_its_class(drive):
    assert drive(ASKING(2), {Ask: lambda ask: ask.number + 1}) == Success(3)


def test_an_async_handler_is_awaited():
    assert asyncio.run(arun(ASKING(2), {Ask: lambda ask: asyncio.sleep(0, 7)})) == Success(7)


@pytest.mark.parametrize(
    ("function", "handlers", "message"),
    [
        (asking, {}, "No handler is given for the effect Ask."),
        (asking, {Ask: lambda ask: len(ask)}, "object of type 'Ask' has no len()"),
        (lambda number: number, {}, "A stage returns Success or Failure, not int."),
    ],
)
def test_a_bug_is_raised_with_the_stage_s_name(drive, function, handlers, message):
    with pytest.raises(TypeError) as caught:
        drive(Pipeline(stage("faulty", function))(1), handlers)
    assert (str(caught.value), caught.value.__notes__) == (message, ["in stage 'faulty'"])


def test_a_stage_may_catch_what_its_handler_raises(drive):
    def careful(number):
        try:
            yield from Ask(0)
        except ZeroDivisionError:
            return Success((yield from Ask(number)))

    assert drive(Pipeline(stage("careful", careful))(2), {Ask: lambda a: 8 // a.number}) == Success(
        4
    )


def test_only_a_heavy_stage_leaves_the_event_loop():
    def where(seen):
        return Success([*seen, threading.current_thread() is threading.main_thread()])

    inner = wrapper(
        "around", lambda inner, seen: inner(where(seen).unwrap()), stage("light", where)
    )
    pipeline = Pipeline(inner, stage("heavy", where, heavy=True))
    assert asyncio.run(arun(pipeline([]), {})) == Success([True, True, False])
    assert run(pipeline([]), {}) == Success([True, True, True])


def test_an_interrupt_closes_the_stage(drive):
    closed = []

    def tidy(number):
        try:
            yield from Ask(number)
        finally:
            closed.append(number)

    def interrupt(ask):
        raise KeyboardInterrupt

    program = Pipeline(stage("tidy", tidy))(5)
    with pytest.raises(KeyboardInterrupt):
        drive(program, {Ask: interrupt})
    assert closed == [5]


def test_the_trace_has_stages_hops_depths_and_durations_but_no_payloads(drive):
    def thrice(inner, value):
        yield from inner(Success("secret"))
        yield from inner(Failure(Problem("timeout", "secret")))
        return (yield from inner(Failure(KeyError("secret"))))

    events = []
    pipeline = Pipeline(wrapper("thrice", thrice, stage("echo", lambda outcome: outcome)))
    drive(pipeline(None), {}, Tracer(events.append, itertools.count(10).__next__))
    assert events == [
        Event("echo", 0, 1, 1, None),
        Event("echo", 1, 1, 1, "timeout"),
        Event("echo", 2, 1, 1, "KeyError"),
        Event("thrice", 0, 0, 7, "KeyError"),
    ]
