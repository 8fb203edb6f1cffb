"""An author's name, from among the words that sites put around it."""

import re

from webstages.policies.months import month_number

_LABEL = re.compile(
    r"(?i)[\W_]{0,5}(?:(?:written|posted|published|words|story|article|text|started|created"
    r"|authored|geschrieben|écrit|escrito) )?"
    r"(?:by|von|par|por|door|(?:about the )?authors?|autor(?:in)?|auteur|автор|作者)\b[\s:：|]*+"
)
_JOINT = re.compile(r"(?: \|)? ?(,|&|\b(?:and|und|et)\b) (?:\| )?")
_END = re.compile(
    r"(?i) [/–—-](?: |\Z)|[|•·⋅»(]| \d"
    r"| (?:on|in|am|le|at|updated|published|posted|last|reviewed|edited)\b"
)
_NO_NAME = re.compile(
    r"(?i)https?:|www\.|[{}<>]|\A(?:admin\w*+|unknown|anonymous|null|none|undefined|authors?|user"
    r"|by|name|profile|follow|share|home|(?:topic|post) author|(?:user|benutzer) ?name|dat(?:e|um)|"
    r"mon|tue|wed|thu|fri|sat)\Z"
    r"|\A(?:view|see|read|more|all|about|log|sign|updated|published|posted|last|\d[\d,]*+) |\A,"
)
_MAX_WORDS = 10


def stated_names(names: list[str]) -> str | None:
    """The authors of a field that is meant for machines, as one line."""
    cleaned = [_unlabelled(" ".join(name.split())) for name in names[:20]]
    between = "; " if any("," in name for name in cleaned) else ", "
    return between.join(dict.fromkeys(filter(_is_name, cleaned))) or None


def shown_name(text: str) -> str | None:
    """The name in a line such as "By Ann Lee | 5 March 2024"."""
    line = _JOINT.sub(lambda joint: ", " if joint[1] == "," else f" {joint[1]} ", text[:300])
    line = _unlabelled(line.strip())
    words = _END.split(line, maxsplit=1)[0].split()
    is_dated = line[len(" ".join(words)) :].lstrip()[:1].isdigit()
    if is_dated and words and month_number(words[-1].lower().strip(".,")):
        words.pop()
    name = " ".join(words).strip(" ,:;@")
    is_sentence = sum(word.islower() for word in words) > max(len(words) / 2, 1)
    return name if _is_name(name) and len(words) <= _MAX_WORDS and not is_sentence else None


def has_label(text: str) -> bool:
    """Whether a line starts as a byline does."""
    return _LABEL.match(text) is not None


def _unlabelled(text: str) -> str:
    label = _LABEL.match(text)
    return text[label.end() :] if label else text


def _is_name(text: str) -> bool:
    return len(text) > 1 and any(map(str.isalpha, text)) and not _NO_NAME.search(text)
