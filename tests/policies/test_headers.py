import pytest

from webstages import Code, Problem
from webstages.policies import Secret, Target, Url
from webstages.policies.headers import header_links, is_credential, merged_headers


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


def test_a_problem_may_have_a_code_of_its_own():
    assert Problem("timeout", "a").code is Code.TIMEOUT
    assert Problem("acme.quota", "a").code == "acme.quota"
    for code in ("two\nlines", "é"):
        with pytest.raises(ValueError, match="A code is one word"):
            Problem(code, "a")


@pytest.mark.parametrize(
    ("header", "links"),
    [
        ('</a>; rel="next", </b>;rel=last', [("/a", "next", ""), ("/b", "last", "")]),
        (
            '</a?ids=1,2;3> ; REL = "Next  last"',
            [("/a?ids=1,2;3", r, "") for r in ("next", "last")],
        ),
        (r'</a>; title="x\", </b>; rel=next"; rel=prev', [("/a", "prev", "")]),
        ("</a>; rel=prev; rel=next", [("/a", "prev", "")]),
        ('</a>; type="text/markdown"; rel=alternate', [("/a", "alternate", "text/markdown")]),
        ('</a>; rel=next; anchor="/other"', []),
        ("</a>, rel=next, <", []),
    ],
)
def test_a_link_header_is_read_by_its_grammar(header, links):
    assert list(header_links(header)) == links
