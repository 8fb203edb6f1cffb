"""A request that does not fit the model's context: how servers say so, and how much would fit."""

import re

from attrs import frozen

from webstages.stages.effects import SummaryRequest
from webstages.stages.model.summary import ContextOverflow

_PHRASES = (
    "cannot be greater than max_model_len",
    "context length of only",
    "context size has been exceeded",
    "context_length_exceeded",
    "exceed context limit",
    "exceed_context_size_error",
    "exceeded max context length",
    "exceeds the available context size",
    "exceeds the maximum number of tokens allowed",
    "greater than the context length",
    "longer than the context length",
    "longer than the maximum model length",
    "maximum context length",
    "prompt is too long",
    "reduce the length of the messages",
)
_NUMBER = r'[ (:="]{1,3}([1-9][0-9]{2,7})\b'
_CONTEXT = (
    rf"(?:n_ctx|max_model_len(?:=max_total_tokens)?|tokens allowed){_NUMBER}",
    rf"(?:context|model) (?:length|size|window)(?: is| of only| of)?{_NUMBER}",
    rf"(?:[0-9]|tokens) >{_NUMBER}",
)
# Not vLLM's "contains at least", which only restates the room that there is.
_PROMPT = (
    rf"(?:n_prompt_tokens|resulted in|request has|prompt contains|token count){_NUMBER}(?! char)",
    rf"(?:too long|context limit|request|keep the first|n_keep|prompt \(length){_NUMBER}",
    r"\(([1-9][0-9]{2,7}) (?:in the messages|of text input)",
)
_REPLY_SHARE = 0.25
_BYTES_PER_TOKEN = 3  # Few texts have fewer,
_MOST_BYTES_PER_TOKEN = 5  # and few have more.
_HEADROOM = 0.9  # The part that is kept may be denser than the whole.
_BLIND_SHARE = 0.25
_LEAST_CHARS = 200


@frozen(kw_only=True)
class Overflow(ContextOverflow):
    """With what the server told, in tokens."""

    share_that_fits: float = _BLIND_SHARE
    context: int | None = None
    prompt: int | None = None

    def shorter_reply(self, request: SummaryRequest, max_tokens: int) -> int | None:
        """A lower limit on the reply, if the request may then fit as it is."""
        if self.context is None:
            return None
        reply = _reply_tokens(self.context, max_tokens)
        prompt = self.prompt or _size(request) / _MOST_BYTES_PER_TOKEN
        return reply if reply < max_tokens and prompt + reply <= self.context else None

    def share(self, request: SummaryRequest, max_tokens: int) -> float:
        """Of the page's text, beside the instructions, the question and the reply."""
        if self.context is None or not request.markdown:
            return _BLIND_SHARE
        size, page = _size(request), len(request.markdown.encode(errors="replace"))
        per_token = _HEADROOM * size / self.prompt if self.prompt else _BYTES_PER_TOKEN
        room = (self.context - _reply_tokens(self.context, max_tokens)) * per_token
        share = max((room - (size - page)) / page, _LEAST_CHARS / len(request.markdown))
        return share if share < 1 else _BLIND_SHARE  # It did not fit, so the estimate is wrong.


def is_overflow(words: str) -> bool:
    """`words` are an error reply, in lower case."""
    return any(phrase in words for phrase in _PHRASES)


def overflow_in(words: str, status: int) -> Overflow:
    """The sizes that an error reply names."""
    words = re.sub(r"(?<=[0-9]),(?=[0-9]{3}\b)", "", words)
    return Overflow(status=status, context=_first(_CONTEXT, words), prompt=_first(_PROMPT, words))


def _first(patterns: tuple[str, ...], words: str) -> int | None:
    return next((int(found[1]) for each in patterns if (found := re.search(each, words))), None)


def _reply_tokens(context: int, max_tokens: int) -> int:
    return min(max_tokens, int(context * _REPLY_SHARE))


def _size(request: SummaryRequest) -> int:
    return len((request.system + request.user).encode(errors="replace"))
