"""What a model server's error means. The servers agree on little but the words that they use."""

import re
from collections.abc import Sequence

from attrs import frozen

from webstages.policies import Code, Problem, Secret
from webstages.stages.effects import Reply
from webstages.stages.endpoint import error_text, is_passing, quoted_reason, retry_after
from webstages.stages.model.summary import ContextOverflow

_OVERFLOW = (
    "context_length_exceeded",
    "exceed_context_size_error",
    "exceeds the available context size",
    "exceeded max context length",
    "longer than the context length",
    "maximum context length",
    "prompt is too long",
    "reduce the length of the messages",
)
_QUOTA = (
    "billing_error",
    "credit balance is too low",
    "credit_balance_exhausted",
    "insufficient_quota",
    "spend_limit",
)
_TOKEN_FIELD = re.compile("max_(?:completion_)?tokens")
_REFUSED_FIELD = re.compile("unsupported|not supported|unrecognized|unknown|not permitted")
# Leaves room for the instructions and the reply, and for text that is denser than the average.
_HEADROOM = 0.7
_BLIND_SHARE = 0.25


@frozen
class WrongTokenField(Problem):
    """The server wants the other name for the limit on tokens."""


def failed(message: str) -> Problem:
    return Problem(Code.SUMMARY_FAILED, message)


def model_problem(reply: Reply, secrets: Sequence[Secret]) -> Problem:
    words, status = reply.body.decode(errors="replace").lower(), reply.status
    if status == 413 or any(phrase in words for phrase in _OVERFLOW):
        return ContextOverflow(share_that_fits=_share_that_fits(error_text(reply)), status=status)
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
    message = cause + quoted_reason(error_text(reply), secrets)
    return kind(Code.SUMMARY_FAILED, message, retryable, None, status, retry_after(reply))


def _share_that_fits(message: str) -> float:
    """Most servers name the request's size and the context's, in either order."""
    sizes = [int(digits) for digits in re.findall(r"\b[1-9][0-9]{2,7}\b", message)[:2]]
    return _HEADROOM * min(sizes) / max(sizes) if len(sizes) == 2 else _BLIND_SHARE
