"""Whose changed text a cache gives to whom, and which part of an error is the server's."""

import re
from functools import partial

import pytest
from attrs import evolve, field, frozen

from tests.project.backtracking import Machine
from webstages import Settings
from webstages.handlers import MemoryCache
from webstages.pipeline import wrapper
from webstages.policies.secret import Secret, _spellings, scrub
from webstages.stages import fetch_pipeline, map_site_text

URL = "https://example.com/"


def without(word, text):
    return text.replace(word, "***")


def closure(word):
    def hide(text):
        return without(word, text)

    return hide


@frozen
class Hider:
    word: str = field(eq=False)

    def __call__(self, text):
        return without(self.word, text)


MAKERS = {
    "closure": closure,
    "lambda": lambda word: lambda text: without(word, text),
    "partial": lambda word: partial(without, word),
    "bound method": lambda word: Hider(word).__call__,
    "equal objects": Hider,
}


@pytest.fixture
def read(fake_web):
    """The text and whether it was cached, by a new `Web` on one shared cache."""
    cache = MemoryCache(fake_web.page(URL, "alice bob", "text/plain").clock)

    def read(change, **options):
        edit = partial(map_site_text, change=change, **options)
        answer = fake_web.web(cache=cache, fetch_pipeline=edit).fetch(URL, "a", "page").unwrap()
        return answer.text, answer.cached

    return read


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_two_functions_share_no_entry(read, make):
    assert read(make("alice")) == ("*** bob", False)
    assert read(make("bob")) == ("alice ***", False)


def test_one_function_keeps_its_entries(read):
    hide = closure("bob")
    assert [read(hide), read(hide)] == [("alice ***", False), ("alice ***", True)]


def test_functions_share_entries_by_key(read):
    assert [read(closure("bob"), key=key)[1] for key in ("a", "a", "b")] == [False, True, False]


@pytest.mark.parametrize("key", ["", " ", 1])
def test_a_key_is_text(key):
    with pytest.raises(ValueError, match="key must be text"):
        map_site_text(fetch_pipeline(Settings()), str.upper, key=key)


def error(fake_web, edit):
    fake_web.page(URL, "No site here", status=404)
    web = fake_web.web(fetch_pipeline=lambda d: map_site_text(edit(d), closure("site")))
    return web.fetch(URL, "a").failure().message


def test_only_the_servers_words_of_an_error_change(fake_web):
    message = error(fake_web, lambda default: default)
    assert message.startswith("The site answered")
    assert message.endswith('"No *** here"')


def test_the_servers_words_change_in_an_error_that_a_stage_reworded(fake_web):
    def reword(get, target):
        outcome = yield from get(target)
        return outcome.alt(lambda problem: evolve(problem, message=f"Sorry. {problem.message}"))

    message = error(fake_web, lambda d: d.replace("get", wrapper("reword", reword, d["get"])))
    assert message.endswith('"No *** here"')


TOKEN = "tok_ABCdef123456/xyz+9"


@pytest.mark.parametrize(
    "ending",
    ["/xyz%2B9", "%2fxyz%2b9", "%252Fxyz%252B9", r"\/xyz\u002B9", "&#x2F;xyz&#43;9", "&sol;xyz 9"],
)
def test_a_secret_is_hidden_however_its_signs_are_spelt(ending):
    echoed = rf"bad tok\_ABCdef123456{ending}!"
    assert scrub(echoed, [Secret(f"Bearer {TOKEN}")]) == "bad [hidden]!"


def test_of_cookies_only_the_values_are_hidden():
    cookies = Secret('sessionid=s%3Ak3j4h5g6; language=en; consented=; csrftoken="QUJDREVGRw=="')
    names = "sessionid language=en consented csrftoken"
    assert scrub(f"{names} s:k3j4h5g6 QUJDREVGRw", [cookies]) == f"{names} [hidden] [hidden]"


def test_a_secret_s_pattern_takes_linear_time():
    assert not Machine(re.compile("".join(map(_spellings, "/a+%&\\ b=")))).costly_input("sub")
