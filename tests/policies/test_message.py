import copy
import json
import pickle

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from webstages.policies import Url, next_hop
from webstages.policies.message import (
    Message,
    Part,
    Role,
    Topic,
    argument,
    offered_url,
    offered_urls,
    page_numbers,
    pages_of,
    parts_of,
    topic_of,
)
from webstages.stages.page import Document, document_from_json, document_to_json

WORDS = st.text(max_size=8)
PIECES = st.one_of(
    WORDS,
    st.builds(argument, WORDS, st.none() | st.integers() | WORDS),
    st.builds(offered_url, WORDS, st.none() | WORDS),
)
MESSAGES = st.builds(
    lambda kind, pieces: Message(kind, *pieces), st.sampled_from(Topic), st.lists(PIECES)
)


def facts(text):
    return str(text), topic_of(text), parts_of(text)


@given(MESSAGES)
def test_a_message_is_its_text(message):
    text = "".join(part.text for part in message.parts)
    assert (message, hash(message), repr(message)) == (text, hash(text), repr(text))
    assert json.dumps(message) == json.dumps(text)
    assert (topic_of(message), topic_of(text)) == (message.kind, Topic.OTHER)


@given(MESSAGES, st.integers(0, pickle.HIGHEST_PROTOCOL))
def test_copies_keep_the_kind_and_the_parts(message, protocol):
    pickled = pickle.loads(pickle.dumps(message, protocol))
    for other in (pickled, copy.copy(message), copy.deepcopy(message)):
        assert facts(other) == facts(message)


@given(WORDS, MESSAGES, WORDS)
def test_added_words_keep_the_kind_and_the_urls(before, message, after):
    longer = before + message + after
    assert longer == f"{before}{message}{after}"
    assert (longer.kind, offered_urls(longer)) == (message.kind, offered_urls(message))


def test_only_text_can_be_added():
    for left, right in ((Message(Topic.OTHER), 1), (1, Message(Topic.OTHER))):
        with pytest.raises(TypeError):
            left + right


@given(st.lists(MESSAGES | WORDS, max_size=3))
def test_a_stored_document_keeps_the_kinds_of_its_notes(notes):
    stored = json.loads(json.dumps(document_to_json(Document("", notes=tuple(notes)))))
    assert stored["notes"] == notes
    assert list(map(facts, document_from_json(stored).notes)) == list(map(facts, notes))


def test_arguments_are_spelt_as_in_a_call():
    parts = argument("mode", "find"), argument("offset", 0), argument("whole_page")
    assert [part.text for part in parts] == ['mode="find"', "offset=0", "whole_page"]


def test_a_redirect_elsewhere_offers_its_whole_url_even_if_it_shows_less():
    target = f"https://other.example/{'a' * 400}"
    message = next_hop(Url("example.com"), target).failure().message
    assert target not in message
    assert (offered_urls(message), topic_of(message)) == ([target], Topic.READ_ON)


@given(st.sets(st.integers(1, 150)).map(sorted))
@example([1, 2, 3, 5, *range(7, 90, 2), 90])
@example([])
def test_page_numbers_read_back_however_few_are_shown(pages):
    part = page_numbers(pages)
    assert pages_of(Message(Topic.INCOMPLETE, "9", argument("offset", 7), part)) == pages
    ranges, _, more = part.text.removesuffix(" more").partition(" and ")
    ends = [[*map(int, one.split("-"))] for one in ranges.split(", ") if one]
    shown = [page for run in ends for page in range(run[0], run[-1] + 1)]
    assert (shown, len(shown) + int(more or 0)) == (pages[: len(shown)], len(pages))
    assert len(ends) == min(20, sum(page - 1 not in pages for page in pages))


def test_a_part_keeps_its_role_its_name_and_its_value():
    assert argument("offset", 0) == Part("offset=0", Role.ARGUMENT, "offset", "0")
    assert argument("fresh") == Part("fresh", Role.ARGUMENT, "fresh")
    assert offered_url("a") == Part("a", Role.URL, value="a")
    assert page_numbers([1, 2, 4]) == Part("1-2, 4", Role.PAGES, value="1-2,4")


def test_what_is_no_text_has_its_own_turn_at_adding():
    message = Message(Topic.OTHER)
    assert message.__add__(1) is message.__radd__(1) is NotImplemented
