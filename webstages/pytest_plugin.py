"""The `fake_web` fixture. pytest loads this in every project, so the kit is imported on use."""

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from webstages.testing.fake_web import FakeWeb


@pytest.fixture
def fake_web() -> "FakeWeb":
    """An empty `FakeWeb`."""
    from webstages.testing.fake_web import FakeWeb

    return FakeWeb()
