import asyncio
import json

import pytest
from attrs import evolve
from returns.result import Success

from tests.support.servers import json_response, response
from webstages import Settings, Web
from webstages.pipeline import run
from webstages.stages.effects import Reply, Send
from webstages.stages.model import chat
from webstages.stages.model.chat import without_reasoning
from webstages.stages.model.summary import summary_request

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


VLLM = "This model's maximum context length is {context} tokens. However, you requested {reply} output tokens and your prompt contains at least {room} input tokens."
OVERFLOWS = [
    VLLM,
    "This model's maximum context length is {context} tokens. However, your prompt contains at least {over} input tokens.",
    "This model's maximum context length is {context} tokens. However, you requested {total} tokens ({prompt} in the messages, {reply} in the completion).",
    "The number of tokens to keep from the initial prompt is greater than the context length (n_keep: {prompt}>= n_ctx: {context}).",
    "Trying to keep the first {prompt} tokens when context overflows. However, the model is loaded with context length of only {context} tokens.",
    "input length and `max_tokens` exceed context limit: {prompt} + {reply} > {context}, decrease input length",
    "prompt is too long: {prompt:,} tokens > {context:,} maximum",
    "The input token count ({prompt}) exceeds the maximum number of tokens allowed ({context}).",
]


def model_with(context, wording, accepted):
    """It counts 3.5 bytes a token, and escapes `>` as servers written in Go do."""

    def reply(sock, request):
        prompt, reply = int(len(request.body) / 3.5), request.json["max_tokens"]
        if prompt + reply <= context:
            accepted.append((prompt, reply))
            return sock.sendall(said("Found."))
        sizes = {"room": context - reply + 1, "over": context + 1, "total": prompt + reply}
        message = wording.format(context=context, prompt=prompt, reply=reply, **sizes)
        if reply > context:
            message = f"max_tokens={reply} cannot be greater than max_model_len={context}."
        body = json.dumps([{"error": {"message": message}}]).replace(">", "\\u003e")
        return sock.sendall(response(body, 400))

    return reply


@pytest.mark.parametrize(
    ("context", "wording"), [(2048, VLLM), *((8192, each) for each in OVERFLOWS)], ids=range(9)
)
def test_an_overflow_is_cut_to_what_the_context_holds(fake_web, endpoint, context, wording):
    accepted = []
    url = endpoint.serve(ROUTES["openai"], model_with(context, wording, accepted))
    with fake_web.page(URL, PAGE * 11, "text/plain").web(Settings(llm_url=url), send=None) as web:
        assert web.fetch(URL, "needle").unwrap().text == "Found."
    [(prompt, reply)] = accepted
    assert (reply, prompt > context / 2) == (context / 4, True)


def test_a_page_that_fits_beside_a_shorter_reply_is_read_whole(ask, endpoint):
    assert "read all" in ask(model_with(4096, VLLM, [])).unwrap().notes[0]
    assert [request.json["max_tokens"] for request in endpoint.requests] == [4096, 1024]


def test_an_overflow_that_names_no_size(ask):
    assert (
        ask(error(400, "Context size has been exceeded."), said("Found.")).unwrap().text == "Found."
    )


def test_an_error_in_a_list_is_quoted(ask):
    assert (
        "No such model"
        in ask(json_response([{"error": {"message": "No such model"}}], 404)).failure().message
    )


@pytest.mark.parametrize(
    "thoughts",
    [
        "\n<think>\nHm.\n</think>\n\n",
        "<think></think>",
        "<thought>Hm.</thought>",
        "<Reasoning>Hm.</Reasoning>",
        "<think>Hm </reasoning>\nHm.</think>",
        "<mm:think>Hm.</mm:think>",
        "Hm.\n</think>\n\n",
        "Hm.</think>",
        'It says "hm"</think>',
        "<think>An odd ``` fence.</think>",
        "<think>It ends at `</think>`, I think.</think>",
    ],
)
def test_thoughts_are_dropped(thoughts):
    assert without_reasoning(f"{thoughts}It ends at `</think>`.") == "It ends at `</think>`."


@pytest.mark.parametrize(
    "answer",
    [
        "Use <think>this</think> form.",
        "The tag </think> ends it.",
        'Stop at "</think>".',
        "So:\n```\n</think>\n```",
        "It ends with </think>",
        "`<think>` opens it.",
    ],
)
def test_quoted_tags_stay(answer):
    assert without_reasoning(answer) == answer


def test_the_summary_is_the_answer_alone_and_valid_text(ask):
    assert ask(said("<think>Hm.</think> a\ud800 \U0001f600")).unwrap().text == "a\ufffd \U0001f600"
    assert "llm_max_tokens" in ask(said("<think>Hm")).failure().message


@pytest.mark.parametrize(
    ("api", "usage", "tokens"),
    [
        ("openai", {"prompt_tokens": 7, "completion_tokens": 0}, (7, 0)),
        ("openai", {"prompt_tokens": "7", "completion_tokens": True}, (None, None)),
        (
            "anthropic",
            {
                "input_tokens": 7,
                "cache_read_input_tokens": 3,
                "cache_creation_input_tokens": None,
                "output_tokens": 2,
            },
            (10, 2),
        ),
        ("anthropic", None, (None, None)),
    ],
)
def test_tokens_are_counted(api, usage, tokens):
    body = {**json.loads(said("Found.").partition(b"\r\n\r\n")[2]), "usage": usage}
    handlers = {Send: lambda _: Success(Reply(200, {}, json.dumps(body).encode()))}
    asking = chat.ask(chat.ChatModel(api, URL, None, None, 9), summary_request("a", URL, "b"))
    summary = run(asking, handlers).unwrap()
    assert (summary.input_tokens, summary.output_tokens) == tokens


@pytest.mark.parametrize(
    ("api", "base", "path"),
    [
        ("anthropic", "anthropic/", "anthropic/v1/messages"),
        ("anthropic", "a/v1", "a/v1/messages"),
        ("anthropic", "a/messages?b=c", "a/messages?b=c"),
        ("openai", "v1beta/openai/", "v1beta/openai/chat/completions"),
    ],
)
def test_a_base_url_with_a_path(fake_web, api, base, path):
    fake_web.page(URL, "text").web(Settings(llm_url=URL + base, llm_api=api)).fetch(URL, "a")
    assert fake_web.recorded(Send)[0].url == URL + path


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
