"""The OpenAI-compatible and the Anthropic chat protocol.

Neither is sent a temperature: reasoning models and Anthropic's newer API version refuse one.
"""

import re
from functools import partial
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from attrs import evolve
from returns.result import Failure, Success

from webstages.policies import Outcome, Secret, Steps
from webstages.stages.effects import Reply, Send, Summary, SummaryRequest
from webstages.stages.endpoint import dig, exchange, json_body, text_at, without_keys
from webstages.stages.markdown.inline import code_ranges
from webstages.stages.markdown.scan import Span
from webstages.stages.model.errors import Overflow, WrongTokenField, failed, model_problem
from webstages.stages.model.summary import ChatModel, ContextOverflow

_ANTHROPIC_VERSION = "2023-06-01"
_ANTHROPIC_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_CUT = ("length", "max_tokens", "model_context_window_exceeded")
_TAG = r"(?i)<(/?)(?:[a-z]{1,12}:)?(think(?:ing)?|thoughts?|reasoning)>"
_MAX_TAGS = 100
_OPENING_QUOTES = tuple("`'\"“‘«(")
_CLOSING_QUOTES = tuple("`'\"”’»)")


def ask(model: ChatModel, request: SummaryRequest) -> Steps[Summary]:
    """Ask the model. If the request is too long, the problem says what share of the page would fit.

    Many servers count the reply's limit against the context, so a lower limit is tried first.
    """
    outcome = yield from _ask(model, request)
    overflow = _overflow(outcome)
    if overflow and (max_tokens := overflow.shorter_reply(request, model.max_tokens)):
        outcome = yield from _ask(evolve(model, max_tokens=max_tokens), request)
        overflow = _overflow(outcome)
    if overflow:
        return Failure(evolve(overflow, share_that_fits=overflow.share(request, model.max_tokens)))
    return outcome


def _overflow(outcome: Outcome[Summary]) -> Overflow | None:
    problem = outcome.swap().value_or(None)
    return problem if isinstance(problem, Overflow) else None


def _ask(model: ChatModel, request: SummaryRequest) -> Steps[Summary]:
    body: dict[str, object] = {"model": model.name} if model.name else {}
    question, read = {"role": "user", "content": request.user}, partial(_read, model)
    if model.api == "anthropic":
        body |= {"system": request.system, "messages": [question], "max_tokens": model.max_tokens}
        headers: dict[str, str | Secret] = {"anthropic-version": _ANTHROPIC_VERSION}
        if model.key:
            headers["x-api-key"] = model.key
        url = _endpoint(model.url, "/messages", "/v1")
        return (yield from exchange(Send(url, headers, body), read))
    body["messages"] = [{"role": "system", "content": request.system}, question]
    url = _endpoint(model.url, "/chat/completions")
    # Ollama knows only `max_tokens`, and OpenAI's reasoning models refuse it.
    fields = ["max_tokens", "max_completion_tokens"]
    if urlsplit(url).hostname == "api.openai.com":
        fields.reverse()
    for limit_field in fields:
        send = Send(url, json={**body, limit_field: model.max_tokens}, bearer=model.key)
        outcome = yield from exchange(send, read)
        if not isinstance(outcome.swap().value_or(None), WrongTokenField):
            break
    return outcome


def _endpoint(url: str, route: str, version: str = "") -> str:
    """The endpoint's URL, from the server's, the `/v1` base or itself: manuals give all three."""
    parts = urlsplit(url)
    path = parts.path.rstrip("/") or "/v1"
    if not path.endswith(route):  # Anthropic's SDK adds the version to any base, and OpenAI's not.
        path = path.removesuffix(version) + version + route
    return parts._replace(path=path).geturl()


def _read(model: ChatModel, reply: Reply) -> Outcome[Summary]:
    secrets = [model.key] if model.key else []
    body = json_body(reply)
    if reply.status != 200 or dig(body, "error"):
        return Failure(model_problem(reply, secrets))
    text, stop = _text_and_stop(model, body)
    if stop in ("refusal", "content_filter"):
        return Failure(failed("The model refused to answer. Reword the prompt."))
    answer = without_reasoning(text)
    if answer:
        return Success(Summary(without_keys(answer, secrets), stop in _CUT, *_tokens(model, body)))
    if stop == "model_context_window_exceeded":
        return Failure(ContextOverflow(share_that_fits=0.5))
    if stop in _CUT or answer is None:
        return Failure(failed("The model spent its tokens before it wrote. Raise llm_max_tokens."))
    return Failure(failed("The model's reply was empty. Check llm_url and llm_api, or try again."))


def _tokens(model: ChatModel, body: Any) -> tuple[int | None, int | None]:
    def total(*names: str) -> int | None:
        counts = [count for name in names if type(count := dig(body, "usage", name)) is int]
        return sum(counts) if counts else None

    if model.api == "anthropic":
        return total(*_ANTHROPIC_INPUT), total("output_tokens")
    return total("prompt_tokens"), total("completion_tokens")


def _text_and_stop(model: ChatModel, body: Any) -> tuple[str, str]:
    """The reply's text, and the reason why the model stopped."""
    if model.api == "anthropic":
        return _text_blocks(dig(body, "content")), text_at(body, "stop_reason")
    choice = dig(body, "choices", 0)
    stop = "refusal" if dig(choice, "message", "refusal") else text_at(choice, "finish_reason")
    content = dig(choice, "message", "content")
    return content if isinstance(content, str) else _text_blocks(content), stop


def _text_blocks(content: Any) -> str:
    blocks = content if isinstance(content, list) else []
    return "".join(text_at(block, "text") for block in blocks if dig(block, "type") == "text")


def without_reasoning(text: str) -> str | None:
    """The answer alone, or None if the thoughts never end. Tags that the answer quotes stay.

    A server with no reasoning parser leaves the model's thoughts in its reply, between tags.
    The opening tag may be missing, since some chat templates put it in the prompt.
    """
    text = text.strip()
    tags = list(islice(re.finditer(_TAG, text), _MAX_TAGS))
    code = code_ranges(text) if tags else []
    if tags and tags[0].start() == 0 and not tags[0][1]:
        ends = [tag for tag in tags if tag[1]]
        ends = [tag for tag in ends if tag[2] == tags[0][2]] or ends
        ends = [tag for tag in ends if not _is_quoted(tag, code)] or ends
        return text[ends[0].end() :].strip() if ends else None
    depth = 0
    for tag in tags:
        if tag[1] and not depth and not _is_quoted(tag, code):
            return text[tag.end() :].strip()
        depth = max(depth - 1, 0) if tag[1] else depth + 1
    return text


def _is_quoted(tag: re.Match[str], code: list[Span]) -> bool:
    before, after = tag.string[: tag.start()], tag.string[tag.end() : tag.end() + 2]
    in_code = any(start < tag.start() < end for start, end in code)
    in_quotes = before.endswith(_OPENING_QUOTES) and after.startswith(_CLOSING_QUOTES)
    in_sentence = before.endswith(" ") and re.match(r"[.,;:)]| [a-z]|$", after)
    return bool(in_code or in_quotes or in_sentence)
