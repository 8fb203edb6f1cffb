"""The handler that renders pages. With `browser` off, nothing more of it is imported."""

from collections.abc import Callable
from functools import partial
from typing import Any

from webstages.settings import Settings


def browser_handlers(settings: Settings) -> dict[type, Callable[..., Any]]:
    """Raises `ValueError` if the settings ask for a browser and there is none."""
    if settings.browser == "off":
        return {}
    from webstages.handlers.browser.finding import find_browser

    path = find_browser(settings.browser_path)

    from webstages.handlers.browser.render import render
    from webstages.stages.browser.effect import Render

    return {Render: partial(render, path, settings)}
