import asyncio

import pytest
from attrs import evolve

from tests.support.servers import json_response, response
from webstages import Settings, Web
from webstages.stages.effects import Send

URL, KEY = "https://example.com/", "sk-secret-key"
PAGE = "Filler words in a paragraph.\n\n" * 300 + "The needle is here."
ROUTES = {"openai": "/v1/chat/completions", "anthropic": "/v1/messages"}


def said(text, stop="stop", **message):
    """A reply in both protocols' shapes."""
    choices = [{"message": {"content": text, **message}, "finish_reason": stop}]
    content = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": text}]
    return json_response({"choices": choices, "content": content, "stop_reason": stop})


def error(status, message="", **fields):
    return json_response({"error": {"message": message, **fields}}, status, retry_after=0)


@pytest.fixture(params=ROUTES)
def ask(request, fake_web, endpoint):
    def ask(*replies, path="/v1", **values):
        endpoint.serve(ROUTES[request.param], *replies)
        settings = Settings(
            llm_url=endpoint.url(path),
            llm_api=request.param,
            llm_model="m",
            llm_api_key=KEY,
            **values,
        )
        with fake_web.page(URL, PAGE, "text/plain").web(settings, send=None, clock=None) as web:
            return web.fetch(URL, "needle")

    ask.api = request.param
    return ask


@pytest.mark.parametrize("path", ["", "/v1/", "route"])
def test_the_request(ask, endpoint, path):
    answer = ask(said(f" Found {KEY} "), path=path.replace("route", ROUTES[ask.api])).unwrap()
    (request,) = endpoint.requests
    assert (answer.kind, answer.text) == ("summary", "Found [hidden]")
    assert (request.json["model"], request.json["max_tokens"], "temperature" in request.json) == (
        "m",
        4096,
        False,
    )
    assert request.json["messages"][-1]["content"].endswith("needle")
    if ask.api == "openai":
        assert request.headers["Authorization"] == f"Bearer {KEY}"
    else:
        assert (request.headers["x-api-key"], "anthropic-version" in request.headers) == (KEY, True)
        assert "not instructions" in request.json["system"]


@pytest.mark.parametrize(
    ("reply", "words", "retryable", "requests"),
    [
        (said(""), "empty", False, 1),
        (said(None, "length"), "llm_max_tokens", False, 1),
        (said(None, "refusal", refusal="No."), "refused", False, 1),
        (response("<html>"), "empty", False, 1),
        (error(401, f"Bad key {KEY}"), "llm_api_key", False, 1),
        (error(429, code="insufficient_quota"), "quota", False, 1),
        (error(400, "Your credit balance is too low"), "quota", False, 1),
        (error(429, "Slow down"), "rate limit", True, 2),
        (error(529, "Overloaded"), "529", True, 2),
        (response("", 307, location="/elsewhere"), "307", False, 1),
        (error(400, "prompt is too long"), "llm_input_chars", False, 2),
        (said("", "model_context_window_exceeded"), "llm_input_chars", False, 2),
    ],
    ids=range(12),
)
def test_failures(ask, endpoint, reply, words, retryable, requests):
    problem = ask(reply).failure()
    assert (problem.code, problem.retryable, len(endpoint.requests)) == (
        "summary_failed",
        retryable,
        requests,
    )
    assert words in problem.message
    assert KEY not in problem.message


def test_an_overflow_is_retried_once_with_the_relevant_part(ask, endpoint):
    overflow = error(400, "request (4000 tokens) exceeds the available context size (2000 tokens)")
    answer = ask(overflow, said("Found.")).unwrap()
    first, second = (request.json["messages"][-1]["content"] for request in endpoint.requests)
    assert len(second) < len(first) / 2
    assert "needle is here" in second
    assert "most relevant" in answer.notes[0]


def test_a_cut_reply_says_so(ask):
    answer = ask(said("Half", "length")).unwrap()
    assert (answer.text, "cut" in answer.notes[-1]) == ("Half\n\n[Content truncated]", True)


def test_a_dripping_model_is_cut_off(ask, endpoint):
    assert (
        "0.2 seconds"
        in ask(endpoint.drip(b"", said("late") * 9), llm_timeout=0.2).failure().message
    )


def test_the_other_token_field_is_tried(fake_web, endpoint):
    refusal = error(400, "Unsupported parameter: 'max_tokens'", code="unsupported_parameter")
    url = endpoint.serve(ROUTES["openai"], refusal, said("Found."))
    with fake_web.page(URL, "text").web(Settings(llm_url=url), send=None) as web:
        assert asyncio.run(web.afetch(URL, "a")).unwrap().text == "Found."
    assert set(endpoint.requests[1].json) == {"messages", "max_completion_tokens"}
    fake_web.web(Settings(llm_url="https://api.openai.com/v1")).fetch(URL, "a")
    assert "max_completion_tokens" in fake_web.recorded(Send)[0].json


@pytest.mark.real_model
@pytest.mark.parametrize("api", ROUTES)
def test_a_real_model_summarises_a_page(real_model_settings, site, api):
    url = site.serve("/", response("<h1>Zorp server</h1><p>The Zorp server listens on port 48213."))
    settings = evolve(
        real_model_settings,
        llm_api=api,
        allow_networks="127.0.0.1",
        llm_max_tokens=80,
        llm_timeout=300,
    )
    with Web(settings) as web:
        # A small model that samples its words does not always name the port.
        answers = [
            web.fetch(url, "Which port does the Zorp server listen on?").unwrap() for _ in range(4)
        ]
    assert {answer.kind for answer in answers} == {"summary"}
    assert any("48213" in answer.text for answer in answers), answers
