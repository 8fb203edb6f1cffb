"""With a model, no field of an `Answer` or of `Results` carries a page's words.

The fields are read from the classes, so that one which is added later is held too.
"""

from attrs import asdict
from hypothesis import given, settings
from hypothesis import strategies as st

from webstages import Settings
from webstages.stages.effects import Summarize
from webstages.testing import FakeWeb

URL, WORD = "https://example.com/", "xyzzy"
HEAD = f"<html lang=en-{WORD}><title>{WORD}</title><meta name=author content={WORD}>"
BLOCKS = [
    *("<h2 id=a>tea {}</h2>", "<h3>tea {}</h3>", "<p>tea “{}” costs 12", "<pre>tea {}</pre>"),
    *("<table><tr><th>{0}<th>b<tr><td>tea<td>{0}</table>", "<a href=/b>tea {}</a>"),
    *("\n\n## tea {}\n\n", "<img alt={} src=/i>", "<p>{} " + "Steep the tea. " * 80),
]
PAGES = st.lists(st.sampled_from(BLOCKS), max_size=6).map(
    lambda blocks: "".join([HEAD, f"<p>tea {WORD}", *(block.format(WORD) for block in blocks)])
)


@settings(max_examples=40)
@given(
    PAGES,
    st.sampled_from(["text/html", "text/markdown", "text/plain"]),
    st.sampled_from(["auto", "site", "search"]),
    st.sampled_from(["Short.", 'It costs 13, "or so".']),
)
def test_with_a_model_no_field_carries_a_page_s_words(page, media_type, call, summary):
    fake = FakeWeb().page(URL, page, media_type).search_results([URL]).model(summary)
    with fake.web(Settings(tavily_api_key="key")) as web:
        outcome = web.search("tea", read=1) if call == "search" else web.fetch(URL, "tea", call)
    fields = asdict(outcome.unwrap())
    assert WORD in fake.recorded(Summarize)[0].request.user
    # The manual names the title and the URLs as the site's own words. Tool text cuts or omits them.
    fields.pop("title", None)
    for passage in fields["passages"]:
        passage["url"] = passage["url"].partition("#")[0]
    assert WORD not in repr(fields)
