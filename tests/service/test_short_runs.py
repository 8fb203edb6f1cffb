"""What makes a start or a small fetch cheap changes no result, and lifts no limit."""

import asyncio
import gc
import json
import random
import threading
from collections import defaultdict

import pytest
from returns.result import Success

from tests.support.programs import run_python
from webstages import Code, Settings
from webstages.cli import main
from webstages.handlers.clock import Deadline
from webstages.pipeline import stage
from webstages.stages.convert.html.content import content_model
from webstages.stages.fetch import cache, load

URL = "https://example.com/"


@pytest.fixture
def converting_threads(monkeypatch):
    threads, body_of = [], load.body_of

    def noted(*given):
        threads.append(threading.current_thread())
        return body_of(*given)

    monkeypatch.setattr(load, "body_of", noted)
    return threads


def test_only_a_small_body_in_a_blocking_call_of_the_default_pipeline_needs_no_worker(
    fake_web, converting_threads
):
    fake_web.page(URL, "<p>Tea").page(f"{URL}long", "<p>Tea" * 1000)
    own = stage("own", lambda body: Success(body))
    fake_web.web().fetch(URL, "x").unwrap()
    fake_web.web().fetch(f"{URL}long", "x").unwrap()
    asyncio.run(fake_web.web().afetch(URL, "x")).unwrap()
    edited = fake_web.web(fetch_pipeline=lambda default: default.insert_before("html.parse", own))
    edited.fetch(URL, "x").unwrap()
    is_callers = [thread is threading.current_thread() for thread in converting_threads]
    assert is_callers == [True, False, False, False]


def test_the_timeout_stops_a_conversion_on_the_callers_thread(
    fake_web, converting_threads, monkeypatch
):
    remaining = Deadline.remaining
    monkeypatch.setattr(
        Deadline, "remaining", lambda self: 0 if converting_threads else remaining(self)
    )
    web = fake_web.page(URL, "<p>Tea" * 600).web(Settings(timeout=5))
    problem = web.fetch(URL, "x").failure()
    assert (problem.code, converting_threads) == (Code.TIMEOUT, [threading.current_thread()])


def test_a_pipeline_is_described_only_while_it_lives(fake_web):
    gc.collect()
    before = set(cache._DESCRIPTIONS)
    with fake_web.page(URL, "<p>Tea").web() as web:
        web.fetch(URL, "x").unwrap()
    added = set(cache._DESCRIPTIONS) - before
    del web
    gc.collect()
    assert added
    assert not added & set(cache._DESCRIPTIONS)


def test_the_trees_give_equal_estimates_walked_and_compiled(monkeypatch):
    stored = json.loads(content_model.MODEL_FILE.read_bytes())
    values, trees = defaultdict(list), list(stored["trees"])
    for tree in trees:
        if isinstance(tree, list):
            name, threshold, *branches = tree
            kinds, bit = content_model.FLAGS.get(name, (name, 0))
            values[kinds] += (0, bit) if bit else (threshold, threshold + 0.01, threshold - 1)
            trees += branches
    choose = random.Random(1).choice
    parts = [{name: choose(some) for name, some in values.items()} for _ in range(500)]
    monkeypatch.setattr(content_model, "_WALKS_BEFORE_COMPILING", len(parts))
    estimate = content_model.content_model(stored).estimate
    with monkeypatch.context() as patch:
        patch.setattr(content_model, "exec", None, raising=False)
        walked = list(map(estimate, parts))
    monkeypatch.setattr(content_model, "_walked", None)
    assert walked == list(map(estimate, parts))
    assert len(set(walked)) > 400


def test_a_program_that_calls_main_keeps_its_collector():
    before = gc.get_threshold()
    assert main(["config"]) == 0
    assert (gc.get_threshold(), gc.get_freeze_count()) == (before, 0)


@pytest.mark.parametrize(("command", "is_changed"), [("config", True), ("mcp", False)])
def test_only_a_short_command_collects_less_often(command, is_changed):
    program = f"""
import contextlib, gc, io, sys
from webstages.cli import main
before, sys.argv[1:] = gc.get_threshold(), [{command!r}, "--help"]
with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.StringIO()):
    main()
print(gc.get_threshold() > before)
"""
    assert run_python(program).strip() == str(is_changed)
