"""The handler that renders pages. With `browser` off, nothing more of it is imported.

`render` starts a Chromium `process` with no network, and drives one `tab` over `cdp`. Each request
that the page makes is paused, and is answered through the fetch pipeline.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from webstages.settings import Settings


def browser_handlers(settings: Settings) -> dict[type, Callable[..., Any]]:
    """Raises `ValueError` if the settings ask for a browser and there is none."""
    if settings.browser == "off":
        return {}
    from webstages.handlers.browser.process import find_browser
    from webstages.handlers.browser.render import render
    from webstages.stages.browser.effect import Render

    return {Render: partial(render, find_browser(settings.browser_path), settings)}
