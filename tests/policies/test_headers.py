import email.utils
import http.client
import io
from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from webstages.policies import Secret, Target, Url
from webstages.policies.headers import checked_headers, header_links, is_credential, merged_headers


def target(headers):
    return Target(Url("example.com"), ["93.184.216.34"], headers=headers)


def test_headers_are_trimmed_and_a_secret_stays_hidden():
    made = target({" X-Token ": Secret("abc123\n"), "If-None-Match": '"1" '})
    assert made.headers == {"X-Token": Secret("abc123"), "If-None-Match": '"1"'}
    assert "abc123" not in repr(made)
    assert merged_headers({"Accept": "a", "B": "b"}, {"accept": "c"}) == {"B": "b", "accept": "c"}


@pytest.mark.parametrize(
    "headers",
    [{"a b": "c"}, {"é": "c"}, {"HOST": "a.com"}, {"a": "b\r\nc: d"}, {"a": Secret("sécr€t")}],
)
def test_a_header_cannot_add_another_or_move_the_request(headers):
    with pytest.raises(ValueError, match="header") as caught:
        target(headers)
    assert "cr€t" not in str(caught.value)


def test_a_credential_is_told_by_its_name_or_by_being_secret():
    assert is_credential("COOKIE", "a=b")
    assert is_credential("Authorization", "Bearer a")
    assert is_credential("X-Token", Secret("a"))
    assert not is_credential("If-None-Match", '"1"')


@pytest.mark.parametrize(
    ("header", "links"),
    [
        ('</a>; rel="next", </b>;rel=last', [("/a", "next", ""), ("/b", "last", "")]),
        (
            '</a?ids=1,2;3> ; REL = "Next  last"',
            [("/a?ids=1,2;3", r, "") for r in ("next", "last")],
        ),
        (r'</a>; title="x\", </b>; rel=next"; rel=prev', [("/a", "prev", "")]),
        ("</a>; rel='next' , </b>; rel=x", [("/a", "next", ""), ("/b", "x", "")]),
        ("</a>; rel=prev; rel=next", [("/a", "prev", "")]),
        ('</a>; type="text/markdown"; rel=alternate', [("/a", "alternate", "text/markdown")]),
        ('</a>; rel=next; anchor="/other"', []),
        ("</a>, rel=next, <", []),
    ],
)
def test_a_link_header_is_read_by_its_grammar(header, links):
    assert list(header_links(header)) == links


@given(st.text("aB-: \n", min_size=1, max_size=4), st.text("aé:\t \r\n\0\x85€", max_size=6))
@example("X-A", "é\tb ~")
def test_a_header_that_passes_is_read_by_a_server_as_that_one_header(name, value):
    sent = {}
    with suppress(ValueError):
        sent = checked_headers({name: value})
    wire = "".join(f"{name}: {value}\r\n" for name, value in sent.items()).encode("latin-1")
    assert http.client.parse_headers(io.BytesIO(wire + b"\r\n")).items() == list(sent.items())
    if name.replace("-", "").isalpha() and set(value) <= set("aé:\t b~"):
        assert sent == {name: value.strip()}


SOME_HEADERS = st.dictionaries(st.text("aAbB", min_size=1, max_size=2), st.text("xy", max_size=2))


@given(SOME_HEADERS, SOME_HEADERS)
def test_merging_is_replacing_in_a_message_that_ignores_case(base, added):
    message = http.client.HTTPMessage()
    for name, value in base.items():
        message[name] = value
    for name in added:
        del message[name]
    assert list(merged_headers(base, added).items()) == [*message.items(), *added.items()]


LINKS = st.tuples(
    st.text('/a,;="', max_size=5),
    st.sampled_from(["next", "alternate"]),
    st.sampled_from(["", "text/markdown"]),
)


@given(st.lists(LINKS, max_size=3), st.sampled_from(['"', "\\", ", <b>; rel=up", '"; rel=up', ""]))
def test_links_that_are_written_read_back_whatever_their_titles_say(links, title):
    header = ", ".join(
        f'<{target}>; title="{email.utils.quote(title)}"; rel={relation}; type="{kind}"'
        for target, relation, kind in links
    )
    assert list(header_links(header)) == links


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a b", "A header's name is one word of ASCII, like If-None-Match."),
        ("Host", "The header Host is the transport's own, and cannot be set."),
    ],
)
def test_a_refused_header_is_explained(name, message):
    with pytest.raises(ValueError, match=f"^{message}$"):
        checked_headers({name: "a"})
