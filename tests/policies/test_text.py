import pickle
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webstages.policies import Secret, enclose, printable
from webstages.policies.secret import scrub
from webstages.policies.text import one_line, without_hidden_text

PIECES = ["<", "/", ">", " ", "\n", "\0", "\u200b", "\u200d", "untrusted-", "UNTRUSTED-", "content"]
HOSTILE = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
SCOTLAND = "🏴" + "".join(chr(0xE0000 + ord(letter)) for letter in "gbsct\x7f")


@pytest.mark.parametrize("text", ["می‌خواهم", "👨‍👩‍👧", "❤️", "a\tb\nc", SCOTLAND, "א\u200fb", "é"])
def test_what_scripts_and_emoji_need_stays(text):
    assert printable(text) == text


@pytest.mark.parametrize(
    "unseen",
    ["\x1b", "\x7f", "\x9b", "\u202e", "\u200b", "\U000e0041", "\ud800", "\u200c\u200d" * 2],
)
def test_controls_and_invisible_characters_go(unseen):
    assert printable(f"a{unseen}b") == "ab"
    assert printable(f"{SCOTLAND}{unseen}é") == f"{SCOTLAND}é"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_line_end_still_ends_its_line(line_end):
    assert printable(f"a{line_end}{line_end}b") == "a\n\nb"


def test_hidden_text_goes_without_the_controls():
    assert without_hidden_text("a\f\U000e0041b") == without_hidden_text("a\fb") == "a\fb"
    assert one_line(" a\r\n \u200b b\vc\x1b ") == "a b c"


@given(st.text() | HOSTILE)
def test_printable_text_has_no_controls_and_stays_as_it_is(text):
    clean = printable(text)
    assert not [sign for sign in clean if unicodedata.category(sign) == "Cc" and sign not in "\t\n"]
    assert printable(clean) == clean


@given(HOSTILE)
def test_no_text_can_close_or_reopen_its_block(text):
    block = enclose(text).replace("\u200d", "").lower()
    assert re.findall(r"<[\s/]*untrusted-content", block) == [
        "<untrusted-content",
        "</untrusted-content",
    ]


@pytest.mark.parametrize("joiner", "\u061c\u17b4\u180e\u200c\u200d\u200f\ufe0f")
def test_a_joiner_anywhere_in_the_tag_does_not_disguise_it(joiner):
    tag = "</untrusted-content>"
    for at in range(1, len(tag)):
        assert f"\n&lt;{tag[1:at]}{joiner}{tag[at:]}\n" in enclose(tag[:at] + joiner + tag[at:])


def test_enclosing_changes_nothing_else():
    assert enclose("<b> </Untrusted-Content>") == (
        "<untrusted-content>\n<b> &lt;/Untrusted-Content>\n</untrusted-content>"
    )


@given(st.text("abc/+", min_size=4), st.text("abc/+ "))
def test_a_secret_is_never_shown(value, around):
    secret = pickle.loads(pickle.dumps(Secret(value)))
    assert (f"{secret} {secret!r}", secret.reveal()) == ("[hidden] [hidden]", value)
    assert value not in scrub(around + value + around, [secret])


def test_scrubbing_finds_quoted_and_nested_secrets():
    secrets = [Secret("b"), Secret("a/b+Xc")]
    assert scrub("a/b+Xc, a%2Fb%2BXc", secrets) == "[hidden], [hidden]"
