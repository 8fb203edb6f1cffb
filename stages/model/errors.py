"""What a model server's error means and, if the request was too long, how much of it would fit.

The servers agree on little but the words that they use.
"""

import re
from collections.abc import Sequence

from attrs import frozen

from webstages.policies import Code, Problem, Secret
from webstages.policies.patterns import regex
from webstages.stages.effects import Reply, SummaryRequest
from webstages.stages.endpoint import error_text, is_passing, quoted_reason, retry_after
from webstages.stages.model.summary import ContextOverflow

_QUOTA = (
    "billing_error",
    "credit balance is too low",
    "credit_balance_exhausted",
    "insufficient_quota",
    "spend_limit",
)
_TOKEN_FIELD = regex("max_(?:completion_)?tokens")
_REFUSED_FIELD = regex("unsupported|not supported|unrecognized|unknown|not permitted")
_READ_CHARS = 20_000
_OVERFLOW = (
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


@frozen
class WrongTokenField(Problem):
    """The server wants the other name for the limit on tokens."""


def failed(message: str) -> Problem:
    return Problem(Code.SUMMARY_FAILED, message)


def model_problem(reply: Reply, secrets: Sequence[Secret]) -> Problem:
    """An error reply as a problem that names the cause and the setting to check."""
    reason, status = error_text(reply), reply.status
    # JSON may escape any sign of the reason, and the fields beside it tell things too.
    words = f"{reason[:_READ_CHARS]} {reply.body[:_READ_CHARS].decode(errors='replace')}".lower()
    if status == 413 or any(phrase in words for phrase in _OVERFLOW):
        words = re.sub(r"(?<=[0-9]),(?=[0-9]{3}\b)", "", words)
        context, prompt = _first(_CONTEXT, words), _first(_PROMPT, words)
        return Overflow(status=status, context=context, prompt=prompt)
    kind, retryable = Problem, False
    if status == 402 or any(phrase in words for phrase in _QUOTA):
        cause = "The model account's quota is spent. Waiting will not help: tell the operator."
    elif status in (401, 403):
        cause = "The model server rejected the key. The operator must check llm_api_key."
    elif status == 429:
        cause, retryable = "The model's rate limit was reached. Try again shortly.", True
    elif is_passing(status):
        cause, retryable = f"The model server failed with status {status}. Try again.", True
    else:
        cause = f"The model server gave status {status}. Check llm_url, llm_api and llm_model."
        if _TOKEN_FIELD.search(words) and _REFUSED_FIELD.search(words):
            kind = WrongTokenField
        elif _TOKEN_FIELD.search(reason):
            cause = f"The model server gave status {status}. Check llm_max_tokens."
    message = cause + quoted_reason(reason, secrets)
    return kind(Code.SUMMARY_FAILED, message, retryable, None, status, retry_after(reply))


@frozen(kw_only=True)
class Overflow(ContextOverflow):
    """An overflow, with the sizes in tokens that the server named: its context and the prompt."""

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
        """The share of the page that fits beside the instructions, the question and the reply."""
        if self.context is None or not request.markdown:
            return _BLIND_SHARE
        size, page = _size(request), len(request.markdown.encode(errors="replace"))
        per_token = _HEADROOM * size / self.prompt if self.prompt else _BYTES_PER_TOKEN
        room = (self.context - _reply_tokens(self.context, max_tokens)) * per_token
        share = max((room - (size - page)) / page, _LEAST_CHARS / len(request.markdown))
        return share if share < 1 else _BLIND_SHARE  # It did not fit, so the estimate is wrong.


def _first(patterns: tuple[str, ...], words: str) -> int | None:
    return next((int(found[1]) for each in patterns if (found := re.search(each, words))), None)


def _reply_tokens(context: int, max_tokens: int) -> int:
    return min(max_tokens, int(context * _REPLY_SHARE))


def _size(request: SummaryRequest) -> int:
    return len((request.system + request.user).encode(errors="replace"))
