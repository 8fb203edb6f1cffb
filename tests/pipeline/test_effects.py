"""Heavy generators, halting, gathering, interception and re-entry, under both drivers."""

import asyncio
import pickle
import threading
from contextlib import contextmanager, nullcontext

import pytest
from attrs import frozen
from returns.result import Failure, Success

from webstages.pipeline import (
    Compute,
    Effect,
    Gather,
    Pipeline,
    Tracer,
    arun,
    checkpoint,
    intercept,
    run,
    stage,
    time_share,
    wrapper,
)
from webstages.pipeline.effects import Entered, Left, Note
from webstages.pipeline.halting import Halt, checked
from webstages.pipeline.interception import Reentry


@frozen
class Double(Effect[int]):
    number: int


@frozen
class Again(Reentry[object]):
    needs = "inner"
    number: int

    def program(self, pipeline, within):
        return pipeline["inner"]((self.number, len(within)))


HANDLERS = {Double: lambda effect: 2 * effect.number}


@pytest.fixture(params=[run, lambda *given: asyncio.run(arun(*given))], ids=["run", "arun"])
def drive(request):
    return request.param


def doubling(number):
    return Success((yield from Double(number)))


def test_every_stretch_of_a_heavy_generator_is_off_the_loop():
    def work(number):
        threads = [threading.get_ident()]
        doubled = yield from Double(number)
        try:
            yield from Double(None)
        except TypeError:
            threads.append(threading.get_ident())
        return Success((doubled, threads))

    doubled, threads = asyncio.run(arun(stage("a", work, heavy=True)(2), HANDLERS)).unwrap()
    assert (doubled, len(threads)) == (4, 2)
    assert threading.get_ident() not in threads


@pytest.mark.parametrize(("is_traced", "stretches"), [(False, 1), (True, 3)])
def test_a_heavy_wrapper_leaves_its_worker_for_marks_only_if_they_are_heard(is_traced, stretches):
    lanes, events = [], []
    heavy = wrapper(
        "outer",
        lambda inner, value: inner(value),
        stage("in", lambda value: Success(value)),
        heavy=True,
    )
    handlers = {Compute: lambda effect: lanes.append(effect.lane) or effect.work()}
    tracer = Tracer(events.append, float) if is_traced else None
    assert run(heavy(1), handlers, tracer) == Success(1)
    assert lanes == ["outer"] * stretches
    assert [event.stage for event in events] == ["in", "outer"] * is_traced


def test_large_values_have_a_lane_of_their_own():
    program = stage("a", lambda value: Success(value), heavy=True)(type("Big", (), {"size": 10**6}))
    assert [next(program), next(program)][1].lane == "a, large"


def test_heaviness_may_depend_on_the_value():
    lanes = []
    sometimes = stage("a", lambda value: Success(value), heavy=lambda value: value > 1)
    handlers = {Compute: lambda effect: lanes.append(effect.lane) or effect.work()}
    assert (run(sometimes(1), handlers), lanes) == (Success(1), [])
    assert (run(sometimes(2), handlers), lanes) == (Success(2), ["a"])


def test_a_handler_s_error_reaches_a_heavy_stage_as_it_was_raised(drive):
    with pytest.raises(ZeroDivisionError):
        drive(stage("a", doubling, heavy=True)(1), {Double: lambda _: 1 / 0})


def test_a_checkpoint_halts_only_checked_work():
    def stop():
        raise Halt("late")

    looking = stage("a", lambda value: checkpoint() or Success(value), heavy=True)
    assert run(looking(1), {}) == Success(1)
    assert checked(stop, lambda: "no checkpoint") == "no checkpoint"
    assert run(looking(1), {Compute: lambda effect: checked(stop, effect.work)}) == Failure("late")


def test_stages_that_were_cut_short_on_a_worker_are_left_too():
    events, turns = [], iter([True, False])

    def compute(effect):
        if next(turns):
            return effect.work()
        raise Halt("late")

    heavy = wrapper(
        "outer",
        lambda inner, value: inner(value),
        stage("in", lambda value: Success(value)),
        heavy=True,
    )
    assert run(heavy(1), {Compute: compute}, Tracer(events.append, float)) == Failure("late")
    assert [(event.stage, event.failure) for event in events] == [("in", "str"), ("outer", "str")]


@pytest.mark.parametrize(
    "gather",
    [
        lambda: Gather(Double(1), Double(2)),
        lambda: Gather([Double(1), Double(2)], limit=1),
        lambda: Gather(Double(number) for number in (1, 2)),
        lambda: Gather(iter(Double(1)), iter(Double(2))),
    ],
)
def test_gather_takes_effects_and_programs_however_they_are_listed(drive, gather):
    assert drive(iter(gather()), HANDLERS) == [2, 4]


def test_gather_of_one_or_none(drive):
    gathers = [Gather(Double(1)), Gather(iter(Double(1))), Gather(), Gather([])]
    assert [drive(iter(gather), HANDLERS) for gather in gathers] == [[2], [2], [], []]


@pytest.mark.parametrize("bounds", [{"limit": 0}, {"time_share": 0}, {"time_share": 1.5}])
def test_gather_refuses_impossible_bounds(bounds):
    with pytest.raises(ValueError, match=r"^limit must be"):
        Gather(**bounds)


def test_interception_keeps_a_gather_s_bounds():
    gather = next(intercept(iter(Gather(limit=3, time_share=0.25)), Double, iter))
    assert (gather.limit, gather.time_share) == (3, 0.25)


def test_a_time_share_runs_its_steps_as_a_branch_of_the_trace(drive):
    events, shared = [], time_share("half", 0.5, stage("double", doubling))
    assert drive(shared(2), HANDLERS, Tracer(events.append, float)) == Success(4)
    assert [(event.stage, event.depth) for event in events] == [("double", 1), ("half", 0)]


def test_a_time_share_asks_for_its_part_of_the_time():
    handlers = {Gather: lambda gather: [Success(gather.time_share)]}
    for share in (0.5, 1):
        assert run(time_share("part", share)(None), handlers) == Success(share)
    for share in (0, 1.5):
        with pytest.raises(ValueError, match=r"^share must be"):
            time_share("part", share)


def test_interception_reaches_into_branches_and_passes_errors_on(drive):
    def asking():
        with pytest.raises(TypeError):
            yield from Double(None)
        yield from Note("unheard")
        return (yield from Gather(Double(1), Double(2)))

    def one_more(effect):
        return (yield from effect) + 1

    assert drive(intercept(asking(), Double, one_more), HANDLERS) == [3, 5]


def test_the_outermost_pipeline_that_holds_the_stage_answers_a_reentry(drive):
    def inner(value):
        number, depth = value
        return (yield from Again(number - 1)) if number else Success(depth)

    def bare(number):
        return (yield Again(number))

    asking = Pipeline(stage("bare", bare))
    whole = Pipeline(
        stage("ask", lambda number: asking(number)),
        stage("pair", lambda depth: Success((0, depth))),
        stage("inner", inner),
    )
    assert drive(whole(2), {}) == Success(2)
    assert drive(iter(Again(1)), {Again: lambda effect: "faked"}) == "faked"


def test_the_asker_s_wrappers_see_the_effects_of_a_reentry():
    def tripling(inner, value):
        return intercept(inner(value), Double, lambda effect: iter(Double(1.5 * effect.number)))

    whole = Pipeline(
        wrapper("tripling", tripling, stage("ask", lambda number: iter(Again(number)))),
        stage("pair", lambda number: Success((number, 0))),
        stage("inner", lambda pair: doubling(pair[0])),
    )
    assert run(whole(1), HANDLERS) == Success(1 * 3 * 2)


def test_around_stage_is_left_with_what_ended_the_stage(drive):
    seen = []

    @contextmanager
    def around(name):
        try:
            yield
        except BaseException as error:
            seen.append((name, type(error)))
            raise

    class Stop(BaseException):
        pass

    def stop(effect):
        raise Stop

    outer = wrapper("outer", lambda inner, value: inner(value), stage("in", doubling))
    for handlers, error in (({}, TypeError), ({Double: stop}, Stop)):
        seen.clear()
        with pytest.raises(error):
            drive(outer(1), handlers, Tracer(None, float, around_stage=around))
        assert seen == [("in", error), ("outer", error)]


def test_a_tracer_keeps_facts_for_the_running_stage_and_reports_its_callbacks_errors():
    events, errors = [], []
    tracer = Tracer(events.append, float, around_stage=lambda _: 1 / 0, on_error=errors.append)
    tracer.note(status=500)
    run(stage("a", doubling)(1), {Double: lambda _: tracer.note(status=200)}, tracer)
    assert (events[0].status, type(errors[0])) == (200, ZeroDivisionError)
    with pytest.raises(ZeroDivisionError):
        run(stage("a", lambda value: Success(value))(1), {}, Tracer(lambda _: 1 / 0, float))


def test_events_carry_the_call_s_id_and_a_stage_that_raised_has_none():
    events = []
    pipeline = Pipeline(stage("fine", lambda value: Success(value)), stage("faulty", doubling))
    with pytest.raises(TypeError):
        run(pipeline(1), {}, Tracer(events.append, float, call_id="7"))
    assert [(event.stage, event.call_id) for event in events] == [("fine", "7")]


def test_a_wrapper_s_heaviness_may_depend_on_the_value():
    sometimes = wrapper("a", lambda inner, value: inner(value), heavy=lambda value: value > 1)
    handlers = {Compute: lambda effect: Success("on a worker")}
    assert [run(sometimes(n), handlers).unwrap() for n in (1, 2)] == [1, "on a worker"]


def test_a_gather_has_8_slots_and_no_timeout_of_its_own_unless_it_asks():
    assert (Gather().limit, Gather().own_timeout) == (8, False)
    assert next(intercept(iter(Gather(own_timeout=True)), Double, iter)).own_timeout is True


@pytest.mark.parametrize(("size", "lane"), [(2**18, "a"), (2**18 + 1, "a, large"), ("big", "a")])
def test_a_value_is_large_above_256_kb(size, lane):
    asked, value = [], type("Sized", (), {"size": size})
    handlers = {Compute: lambda effect: asked.append(effect) or effect.work(), Double: id}
    run(stage("a", doubling, heavy=True)(value), handlers)
    assert [(one.lane, one.size) for one in asked] == [(lane, 0 if size == "big" else size)] * 2


def test_nested_heavy_stages_that_nobody_traces_take_one_stretch_each():
    def passing(name, *steps):
        return wrapper(name, lambda inner, value: inner(value), *steps, heavy=True)

    lanes, nested = [], passing("a", passing("b", stage("c", lambda value: Success(value))))
    run(nested(1), {Compute: lambda effect: lanes.append(effect.lane) or effect.work()})
    assert lanes.count("b") == 1


def test_around_stage_gets_the_bug_itself_also_for_a_stage_cut_short_on_a_worker():
    events, exits, bug = [], [], KeyError()

    class Around(nullcontext):
        def __exit__(self, *ending):
            exits.append(ending)

    try:
        raise bug
    except KeyError:
        tracer = Tracer(events.append, float, around_stage=Around)
    for mark in (Entered("outer"), Entered("in"), Left("outer", bug=bug), Entered("b"), Left("b")):
        tracer(mark)
    assert exits == [(KeyError, bug, bug.__traceback__)] * 2 + [(None, None, None)]
    assert [(event.stage, event.call_id) for event in events] == [("b", "")]


def test_a_halt_survives_pickling():
    assert pickle.loads(pickle.dumps(Halt("late"))).args == ("late",)
