"""Test agents with no network, and check that a custom pipeline keeps every guarantee."""

from webstages.extras import needs_extra

with needs_extra("testing"):
    from webstages.testing import strategies
    from webstages.testing.fake_web import FakeClock, FakeWeb
    from webstages.testing.fetch_check import check_fetch_pipeline
    from webstages.testing.recording import record
    from webstages.testing.running import GuaranteeBroken
    from webstages.testing.search_check import check_search_pipeline

__all__ = [
    "FakeClock",
    "FakeWeb",
    "GuaranteeBroken",
    "check_fetch_pipeline",
    "check_search_pipeline",
    "record",
    "strategies",
]
