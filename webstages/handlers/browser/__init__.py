"""The handler that renders pages."""

from collections.abc import Callable
from typing import Any

from webstages.settings import Settings


def browser_handlers(settings: Settings) -> dict[type, Callable[..., Any]]:
    return {}
