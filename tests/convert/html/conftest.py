import pytest

PROSE = (
    "<p>This page is for people who look after the service from day to day, and says what to do."
)


@pytest.fixture(params=[True, False], ids=["main", "whole"])
def part(request, markdown):
    """The Markdown of some HTML in the middle of an ordinary page."""

    def part(html):
        page = f"<main><h1>Handbook</h1>{PROSE} START</p>{html}<p>END {PROSE[3:]}</p></main>"
        text = markdown(page, main_content=request.param)
        return text.partition("START")[2].partition("END")[0].strip()

    return part
