import tempfile

import pytest

from tests.browser.support import PAGE, browser_settings, eventually, processes_under
from webstages.handlers.browser.process import find_browser
from webstages.testing import FakeWeb


@pytest.fixture
def profiles(tmp_path, monkeypatch):
    """Where the browsers keep their profiles. No test may leave one, or a process."""
    try:
        find_browser(None)
    except ValueError:
        pytest.skip("Chromium is not installed")
    folder = tmp_path / "profiles"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert eventually(lambda: not processes_under(folder))
    assert list(folder.iterdir()) == []


@pytest.fixture
def fake():
    return FakeWeb()


@pytest.fixture
def rendered(fake, profiles):
    """The outcome of fetching `html` from a fake web, through a real browser."""

    def fetch(html, url=PAGE, options=None, **values):
        with fake.page(url, html).web(browser_settings(**values), **options or {}) as web:
            return web.fetch(url, "all", "page", whole_page=True)

    return fetch
