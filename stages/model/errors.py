"""What a model server's error means. The servers agree on little but the words that they use."""

import re
from collections.abc import Sequence

from attrs import frozen

from webstages.policies import Code, Problem, Secret
from webstages.stages.effects import Reply
from webstages.stages.endpoint import error_text, is_passing, quoted_reason, retry_after
from webstages.stages.model.overflow import is_overflow, overflow_in

_QUOTA = (
    "billing_error",
    "credit balance is too low",
    "credit_balance_exhausted",
    "insufficient_quota",
    "spend_limit",
)
_TOKEN_FIELD = re.compile("max_(?:completion_)?tokens")
_REFUSED_FIELD = re.compile("unsupported|not supported|unrecognized|unknown|not permitted")
_READ_CHARS = 20_000


@frozen
class WrongTokenField(Problem):
    """The server wants the other name for the limit on tokens."""


def failed(message: str) -> Problem:
    return Problem(Code.SUMMARY_FAILED, message)


def model_problem(reply: Reply, secrets: Sequence[Secret]) -> Problem:
    reason, status = error_text(reply), reply.status
    # JSON may escape any sign of the reason, and the fields beside it tell things too.
    words = f"{reason[:_READ_CHARS]} {reply.body[:_READ_CHARS].decode(errors='replace')}".lower()
    if status == 413 or is_overflow(words):
        return overflow_in(words, status)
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
