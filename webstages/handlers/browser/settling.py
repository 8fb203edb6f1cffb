"""When a page has had time enough."""

from attrs import define, frozen

_QUIET_SECONDS = 0.5
# By how many of two things are so: the page is still empty, and it has set a timer.
_PATIENCE_SECONDS = (0.0, 3.0, 8.0)
_STALLED_SECONDS = 10.0


@frozen
class Glance:
    """A page at one moment."""

    chars: int
    requests: int
    is_loading: bool
    has_timer: bool


@define
class Settling:
    empty_chars: int
    _last: Glance | None = None
    _loaded_at: float | None = None
    _text_at: float = 0.0
    _active_at: float = 0.0

    def is_settled(self, glance: Glance, now: float) -> bool:
        last, self._last = self._last, glance
        if last is None or glance.chars != last.chars:
            self._text_at = self._active_at = now
        elif glance.is_loading or last.is_loading or glance.requests != last.requests:
            self._active_at = now
        if glance.is_loading:
            return False
        if self._loaded_at is None:
            self._loaded_at = now
        patience = _PATIENCE_SECONDS[(glance.chars <= self.empty_chars) + glance.has_timer]
        return now - self._active_at >= _QUIET_SECONDS and now - self._loaded_at >= patience

    @property
    def gives_up_at(self) -> float:
        """A page with text that no longer changes, but that polls, is not waited for to the end."""
        has_text = self._last is not None and self._last.chars > self.empty_chars
        return self._text_at + _STALLED_SECONDS if has_text else float("inf")
