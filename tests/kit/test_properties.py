import asyncio

import pytest
from attrs import evolve
from hypothesis import given

from webstages.testing import FakeWeb, strategies
from webstages.testing.fake_web import FAKE_KEY
from webstages.testing.scenarios import PASSWORD


def both_ways(build, settings, call, acall, *, in_order=True):
    runs = []
    for run in (call, lambda web: asyncio.run(acall(web))):
        fake, events = build(), []
        outcome = run(fake.web(settings, on_event=events.append))
        seen = fake.effects, [evolve(event, call_id="") for event in events]
        runs.append((outcome, *(seen if in_order else (sorted(map(repr, one)) for one in seen))))
    assert runs[0] == runs[1]
    return repr((runs[0], settings))


@pytest.mark.slow
@given(strategies.small_webs(), strategies.settings())
def test_the_drivers_agree_on_a_fetch_and_no_password_shows(case, settings):
    given = (case.url, "words", case.mode)
    shown = both_ways(
        case.build,
        settings,
        lambda web: web.fetch(*given),
        lambda web: web.afetch(*given),
        in_order=case.mode != "site",  # A walk's loads run side by side, in no fixed order.
    )
    assert PASSWORD not in shown


@given(strategies.provider_replies(), strategies.filters(), strategies.settings())
def test_the_drivers_agree_on_a_search_and_no_key_shows(reply, domains, settings):
    def build():
        return FakeWeb().endpoint_replies(reply)

    given = ("words", domains.allowed, domains.blocked)
    shown = both_ways(
        build, settings, lambda web: web.search(*given), lambda web: web.asearch(*given)
    )
    assert FAKE_KEY not in shown + build().web(settings).tools()[1].call({"query": "words"}).text
