from hypothesis import given
from hypothesis import strategies as st

from webstages.policies.budget import Budget
from webstages.policies.url import browser_href
from webstages.stages.markdown.targets import Links

PIECES = ("a", "B.html", "1", "/", "//", ".", "..", "#", "?", ":", "=", "-", "https://a.example")
BASES = (
    *("https://example.com", "https://example.com:8443/a/b.html?q=/x#y"),
    *("http://example.com/a/", "https://example.com./a?#"),
)


@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), st.sampled_from(BASES))
def test_a_link_leads_where_a_browser_would_go(href, base):
    target = Links(base, None, Budget()).absolute(href)
    expected = browser_href(href, base)
    if target is None:
        assert expected is None or not expected.startswith("http")
    else:
        assert browser_href(target) == expected
