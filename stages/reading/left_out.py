"""The text that main-content extraction left out, and notes on the words that a page lacks."""

from collections.abc import Sequence

from webstages.policies.message import Message, Topic, argument, topic_of
from webstages.stages.page import Document
from webstages.stages.reading.citations import Citations
from webstages.stages.reading.ranking import as_seen
from webstages.stages.values import Loaded, Passage
from webstages.stages.words.absent import absent_words, listed

_NOT_SEARCHED = Message(
    Topic.INCOMPLETE,
    "Menus and other text that was left out were not searched, since a stage changed the page, "
    "or it is very large. ",
    argument("whole_page"),
    " keeps them in it.",
)


def left_out_of(loaded: Loaded) -> Citations | None:
    """The left-out text as a page of its own, unless that would get round a stage's filter."""
    document = loaded.page.document
    if not document.left_out or not document.is_as_converted:
        return None
    return Citations(str(loaded.page.url), Document(document.left_out), loaded.size)


def not_searched(document: Document) -> tuple[str, ...]:
    """A note, if the page had left-out text that `left_out_of` does not give."""
    return () if document.is_as_converted else (_NOT_SEARCHED,)


def lacking_words(loaded: Loaded) -> list[str]:
    """The prompt's rare words that neither the page's title nor its content has."""
    document = loaded.page.document
    return lacking_in(loaded.request.prompt, document.title, document.markdown)


def lacking_in(prompt: str, *texts: str) -> list[str]:
    """The prompt's rare words that the texts lack, both as written and as a reader sees them."""
    lacking = absent_words(prompt, *texts)
    seen = (as_seen(text).replace("[", "") for text in texts if lacking)
    return absent_words(" ".join(lacking), *(text for text in seen if text not in texts))


def absence_notes(
    loaded: Loaded, lacking: list[str], shown: Sequence[Passage] = ()
) -> tuple[str, ...]:
    """Notes on the words that the content lacks: which stand nowhere, and which are out of sight.

    They hold only the caller's own words.
    """
    document, words = loaded.page.document, " ".join(lacking)
    absent = lacking_in(words, document.left_out) if left_out_of(loaded) else lacking
    unseen = lacking_in(words, *(one.text for one in shown if one.is_left_out))
    where = "on the page" if document.is_as_converted else "in the main content"
    notes: list[str] = []
    if absent:
        nowhere = f"These words of the prompt occur nowhere {where}: {listed(absent)}."
        notes += Message(Topic.NO_MATCH, nowhere), *not_searched(document)
    if elsewhere := [word for word in unseen if word not in absent]:
        only = f"Only text outside the main content has {listed(elsewhere)}. "
        notes.append(Message(Topic.READ_ON, only, argument("mode", "find"), " shows it."))
    return tuple(notes)


def out_of_sight_note(loaded: Loaded) -> tuple[str, ...]:
    """For a page that is given whole: a note, if only its left-out text has words of the prompt."""
    document = loaded.page.document
    lacking = lacking_in(loaded.request.prompt, document.markdown) if document.left_out else []
    notes = absence_notes(loaded, lacking) if lacking else ()
    return tuple(note for note in notes if topic_of(note) == Topic.READ_ON)
