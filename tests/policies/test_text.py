import base64
import random
import re
import textwrap
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from webstages.policies import enclose, printable
from webstages.policies.text import caseless, one_line, without_hidden_text, without_noise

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


ESCAPES = ["\x1b[0m", "\x1b[1;38;5;9m", "\x1b[?25l", "\x1b]0;Title\a", "\x1b]8;;a\x1b\\", "\x1b(B"]


def encoded(chars, seed=0):
    return base64.b64encode(random.Random(seed).randbytes(chars))[:chars].decode()


@given(st.lists(st.tuples(st.text("a [m]0;é\n", max_size=5), st.sampled_from(ESCAPES)), max_size=5))
def test_a_coloured_log_reads_as_a_terminal_shows_it(pieces):
    assert without_noise("".join(map("".join, pieces))) == "".join(text for text, _ in pieces)


@given(st.integers(1, 2000), st.integers(0, 99))
@example(999, 0)
@example(1000, 0)
def test_base64_of_1000_characters_or_more_gives_way_to_its_count(chars, seed):
    run = encoded(chars, seed)
    shown = run if chars < 1000 else f"[{chars:,} characters of base64 left out]"
    assert without_noise(f"é{run}é.") == f"é{shown}é."


@given(st.integers(1, 80), st.sampled_from([64, 76]), st.sampled_from(["\n", "\r\n", "\\n"]))
@example(30, 64, "\\n")
@example(30, 64, "\n")
@example(2, 600, "\n")
def test_wrapped_base64_stays_while_it_is_as_short_as_a_certificate(lines, width, line_end):
    run = line_end.join(textwrap.wrap(encoded(lines * width), width))
    shown = run if len(run) < 3000 else f"[{len(run):,} characters of base64 left out]"
    assert without_noise(run) == shown


@given(st.sampled_from(["0123456789abcdef", "0123456789ABCDEF", "ACGT"]), st.integers(0, 99))
def test_long_digests_and_gene_sequences_stay(alphabet, seed):
    text = "".join(random.Random(seed).choices(alphabet, k=1500))
    assert without_noise(text) == text


def test_base64_has_over_a_twentieth_in_each_case_and_inner_lines_of_one_length():
    def goes(*lengths):
        return "left out" in without_noise("\n".join(map(encoded, lengths)))

    assert goes(61, 1000, 1000, 1000, 70)
    assert not goes(1000, 999, 1000, 1000)
    assert not goes(1000, 1000, 999, 1000)
    assert ["left" in without_noise(("A" * n).ljust(1000, "a")) for n in (50, 51)] == [False, True]


def test_caseless_text_has_no_capitals_or_accents():
    assert caseless("Straße ILIK ılık İÇ Μαΐου") == "strasse ilik ilik ic μαιου"
