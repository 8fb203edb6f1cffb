"""The text of a note or a problem, with the facts that code needs about it.

To a user a `Message` is a `str`. Code asks for its `kind` and its `parts`, and never reads its
wording, so a sentence can be reworded without a change of behaviour.
"""

from collections.abc import Iterable
from enum import StrEnum, auto
from itertools import groupby
from typing import NamedTuple, Self

_SHOWN_RANGES = 20


class Topic(StrEnum):
    """The kinds of message: what each tells its reader."""

    OTHER = auto()
    # Of the page
    MAIN_CONTENT = auto()  # Parts were left out on purpose, as clutter or by a selector.
    CLUTTER = auto()  # Only menus and a little clutter were, as on nearly every page.
    INCOMPLETE = auto()  # Content is missing, or may be: damage, a limit, or a part not read.
    PICTURE = auto()  # Content can be seen but not read: a picture, a scan, or a nameless font.
    EMPTY = auto()
    BOT_WALL = auto()
    NEEDS_BROWSER = auto()
    RENDERED = auto()
    BETTER_FORM = auto()  # The same content is easier to read at another URL.
    # Of the answer
    EXTENT = auto()  # How much was read, or is shown.
    READ_ON = auto()  # How to get more.
    NO_MATCH = auto()  # What was asked for is not there, wholly or in part.
    NO_SUMMARY = auto()
    UNVERIFIED = auto()  # A summary has figures that its source lacks.
    NOT_APPLIED = auto()  # An argument or a rule had no effect.
    # Of a failure, where its code does not say enough
    REQUESTS_SPENT = auto()


class Role(StrEnum):
    """What a part of a message is."""

    WORDS = auto()
    ARGUMENT = auto()  # An argument of the call, which the command spells as an option.
    URL = auto()  # A URL that the reader is invited to fetch.
    QUOTE = auto()  # A server's own words.
    PAGES = auto()  # The pages of a document that the message is about.


class Part(NamedTuple):
    """A run of a message's text. An argument has a `name`; it and a URL have a `value`."""

    text: str
    role: Role = Role.WORDS
    name: str = ""
    value: str = ""


class Message(str):
    """The pieces, joined. `+` keeps the kind and the parts; an f-string gives a plain `str`."""

    kind: Topic
    parts: tuple[Part, ...]

    def __new__(cls, kind: Topic, *pieces: str | Part) -> Self:
        parts = tuple(part for piece in pieces for part in parts_of(piece))
        message = super().__new__(cls, "".join(part.text for part in parts))
        message.kind, message.parts = kind, parts
        return message

    def __getnewargs__(self) -> tuple[Topic | Part, ...]:  # type: ignore[override]
        return (self.kind, *self.parts)

    def __add__(self, after: str) -> "Message":
        return Message(self.kind, self, after) if isinstance(after, str) else NotImplemented

    def __radd__(self, before: str) -> "Message":
        return Message(self.kind, before, self) if isinstance(before, str) else NotImplemented


def argument(name: str, value: str | int | None = None) -> Part:
    """An argument as a call spells it: `mode="find"`, `offset=12`, or a switch's bare name."""
    if value is None:
        return Part(name, Role.ARGUMENT, name)
    text = f'{name}="{value}"' if isinstance(value, str) else f"{name}={value}"
    return Part(text, Role.ARGUMENT, name, str(value))


def offered_url(url: str, shown: str | None = None) -> Part:
    """A URL to fetch next. `shown` stands in the text where the whole is too long."""
    return Part(shown or url, Role.URL, value=url)


def page_numbers(numbers: Iterable[int]) -> Part:
    """Ascending page numbers as ranges, `2, 5-9`. The text has the first, and the value all."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0])]
    ranges = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    more = sum(map(len, runs[_SHOWN_RANGES:]))
    text = ", ".join(ranges[:_SHOWN_RANGES]) + (f" and {more:,} more" if more else "")
    return Part(text, Role.PAGES, value=",".join(ranges))


def pages_of(text: str) -> list[int]:
    """The numbers of the pages that a message is about."""
    values = (part.value for part in parts_of(text) if part.role == Role.PAGES)
    ranges = (one.split("-") for value in values for one in value.split(",") if one)
    return [number for ends in ranges for number in range(int(ends[0]), int(ends[-1]) + 1)]


def topic_of(text: str) -> Topic:
    """A message's kind. A plain string, such as a user's own note, is `OTHER`."""
    return text.kind if isinstance(text, Message) else Topic.OTHER


def parts_of(text: str | Part) -> tuple[Part, ...]:
    """A message's parts. A plain string is one run of words."""
    if isinstance(text, Message):
        return text.parts
    return (text if isinstance(text, Part) else Part(text),)


def offered_urls(text: str) -> list[str]:
    """The whole URLs that a message invites its reader to fetch."""
    return [part.value for part in parts_of(text) if part.role == Role.URL]
