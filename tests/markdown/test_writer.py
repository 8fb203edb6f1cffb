"""What the HTML writer wrote is read back by the modes, and its input stays as it was."""

from webstages import Settings
from webstages.pipeline import Pipeline, wrapper

URL = "https://example.com/planets"
PLANETS = (
    '<h2><a href="/wiki/Mercury_(planet)">Mercury</a></h2><p>The nearest to the sun.'
    '<h2><a href="/wiki/Venus">Venus</a></h2><p>The hottest.'
)


def test_a_heading_that_links_to_parentheses_is_listed_found_and_cited(fake_web):
    web = fake_web.page(URL, PLANETS).web(Settings())
    assert web.fetch(URL, "a", "outline").unwrap().text.startswith("## Mercury (offset 0,")
    section = web.fetch(f"{URL}#mercury", "a", "section").unwrap()
    assert section.text.rstrip().endswith("The nearest to the sun.")
    (passage,) = web.fetch(URL, "nearest", "find").unwrap().passages
    assert (passage.url, passage.heading) == (f"{URL}#mercury", "Mercury")


def test_writing_the_same_blocks_twice_gives_the_same_text(fake_web):
    def twice(write, blocks):
        yield from write(blocks)
        return (yield from write(blocks))

    def edit(default):
        return default.replace(
            "html.write", wrapper("twice", twice, Pipeline(default["html.write"]))
        )

    web = fake_web.page(URL, "<dl><dt>-a<dt>--all<dd>Every file.</dl>").web(fetch_pipeline=edit)
    assert web.fetch(URL, "a").unwrap().text == "- -a  \n  --all\n\n  Every file."
