"""Each framework's own agent loop, with a model that follows one script."""

import asyncio
import importlib
import json
import sys

import pytest

from tests.support.servers import json_response
from webstages.adapters import anthropic as anthropic_adapter
from webstages.adapters import openai as openai_adapter
from webstages.stages.effects import Send

FINDING_A_MENU_S_WORD = {"prompt": "TEAPOTS", "mode": "find", "max_chars": 200, "whole_page": True}
SCRIPT = [
    ("WebSearch", {"query": "kettles", "recency": "week"}, "https://example.com/old"),
    ("WebFetch", {"url": "https://example.com/old", "prompt": "a"}, "https://example.org/new"),
    ("WebFetch", {"url": "https://example.org/new", **FINDING_A_MENU_S_WORD}, "Teapots"),
    ("WebFetch", {"url": "https://10.0.0.1/", "prompt": "a"}, "non_public_address"),
    ("WebFetch", {"url": 7, "prompt": ["a"]}, "string"),
]
CALLS = [(f"call{n}", name, arguments) for n, (name, arguments, _) in enumerate(SCRIPT)]


def adapter(name, package):
    pytest.importorskip(package)
    return importlib.import_module(f"webstages.adapters.{name}")


def langchain(web, endpoint, is_async=False):
    tools = adapter("langchain", "langchain").tools(web)
    from langchain.agents import create_agent
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage

    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

    turns = [AIMessage("", tool_calls=[{"id": i, "name": n, "args": a}]) for i, n, a in CALLS]
    agent, start = create_agent(Model(messages=iter([*turns, "done"])), tools), {"messages": ["go"]}
    state = asyncio.run(agent.ainvoke(start)) if is_async else agent.invoke(start)
    seen = [message for message in state["messages"] if message.type == "tool"]
    assert [message.status for message in seen] == ["success"] * 3 + ["error"] * 2
    return [message.content for message in seen]


def langchain_async(web, endpoint):
    return langchain(web, endpoint, is_async=True)


def pydantic_ai(web, endpoint):
    tools = adapter("pydantic_ai", "pydantic_ai").tools(web)
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    turns, seen = iter([*(ToolCallPart(n, a, i) for i, n, a in CALLS), TextPart("done")]), []

    def model(messages, info):
        seen.append(messages[-1].parts[-1].content)
        return ModelResponse([next(turns)])

    assert asyncio.run(Agent(FunctionModel(model), tools=tools).run("go")).output == "done"
    return seen[1:]


def openai_agents(web, endpoint):
    tools = adapter("openai_agents", "agents").tools(web)
    from agents import Agent, Runner
    from agents.testing import ScriptedModel, assistant_message, function_call

    turns = [[function_call(n, a, call_id=i)] for i, n, a in CALLS]
    agent = Agent("agent", model=ScriptedModel([*turns, [assistant_message("done")]]), tools=tools)
    result = asyncio.run(Runner.run(agent, "go"))
    return [item.output for item in result.new_items if item.type == "tool_call_output_item"]


def smolagents(web, endpoint):
    tools = adapter("smolagents", "smolagents").tools(web)
    from smolagents import Model, ToolCallingAgent
    from smolagents.models import ChatMessage, ChatMessageToolCall, ChatMessageToolCallFunction

    turns, seen = iter([*CALLS, ("end", "final_answer", {"answer": "done"})]), []

    class Scripted(Model):
        def generate(self, messages, **options):
            seen.append(str(messages[-1].content))
            name, tool, arguments = next(turns)
            call = ChatMessageToolCall(
                ChatMessageToolCallFunction(arguments, tool), name, "function"
            )
            return ChatMessage("assistant", "", [call])

    assert ToolCallingAgent(tools, Scripted(), verbosity_level=-1).run("go") == "done"
    assert "Kettles boil." in tools[0]("https://example.org/new", "by position")
    return seen[1:]


def llama_index(web, endpoint):
    tools = adapter("llama_index", "llama_index.core").tools(web)
    from llama_index.core.agent.workflow import FunctionAgent
    from llama_index.core.base.llms.types import ChatMessage, ToolCallBlock
    from llama_index.core.llms.mock import MockFunctionCallingLLM

    blocks = [ToolCallBlock(tool_call_id=i, tool_name=n, tool_kwargs=a) for i, n, a in CALLS]
    turns = iter(
        [
            *(ChatMessage(role="assistant", blocks=[b]) for b in blocks),
            ChatMessage("done", role="assistant"),
        ]
    )
    seen = []

    def generate(messages, **options):
        seen.append(messages[-1].content)
        return next(turns)

    async def main():
        llm = MockFunctionCallingLLM(response_generator=generate, is_chat_model=True)
        return await FunctionAgent(tools=tools, llm=llm).run("go")

    assert str(asyncio.run(main())) == "done"
    assert tools[0].metadata.to_openai_tool()["function"]["parameters"]["required"] == [
        "url",
        "prompt",
    ]
    assert not any("additionalProperties" in tool.metadata.fn_schema_str for tool in tools)
    assert tools[0](url=7).is_error
    return seen[1:]


def raw_openai(web, endpoint):
    client = pytest.importorskip("openai").OpenAI(base_url=endpoint.url(""), api_key="key")
    calls = [
        {"id": i, "type": "function", "function": {"name": n, "arguments": json.dumps(a)}}
        for i, n, a in CALLS
    ]
    turns = [{"role": "assistant", "tool_calls": [call]} for call in calls] + [{"content": "done"}]
    endpoint.serve(
        "/chat/completions", *(json_response({"choices": [{"message": t}]}) for t in turns)
    )
    messages, tools = [], openai_adapter.tools(web)
    while (
        said := client.chat.completions.create(model="m", messages=messages, tools=tools)
        .choices[0]
        .message
    ).tool_calls:
        messages += [said, *(openai_adapter.respond(web, call) for call in said.tool_calls)]
    sent = endpoint.requests[-1].json["messages"][1::2]
    assert [message["tool_call_id"] for message in sent] == [call[0] for call in CALLS]
    return [message["content"] for message in sent]


def raw_anthropic(web, endpoint):
    client = pytest.importorskip("anthropic").Anthropic(base_url=endpoint.url(""), api_key="key")
    turns = [[{"type": "tool_use", "id": i, "name": n, "input": a}] for i, n, a in CALLS] + [[]]
    endpoint.serve(
        "/v1/messages", *(json_response({"type": "message", "content": t}) for t in turns)
    )
    messages, tools = [], anthropic_adapter.tools(web)
    while blocks := client.messages.create(
        model="m", max_tokens=9, messages=messages, tools=tools
    ).content:
        results = [anthropic_adapter.respond(web, block) for block in blocks]
        messages += [{"role": "assistant", "content": blocks}, {"role": "user", "content": results}]
    sent = [message["content"][0] for message in endpoint.requests[-1].json["messages"][1::2]]
    assert [block["is_error"] for block in sent] == [False] * 3 + [True] * 2
    return [block["content"] for block in sent]


@pytest.fixture
def web(fake_web):
    fake_web.search_results(["https://example.com/old"]).page(
        "https://example.org/new",
        f"<nav><a href=/t>Teapots</a></nav><main>{'<p>Kettles boil.' * 50}",
    )
    return fake_web.redirect("https://example.com/old", "https://example.org/new").web()


@pytest.mark.slow
@pytest.mark.parametrize(
    "loop",
    [
        langchain,
        langchain_async,
        pydantic_ai,
        openai_agents,
        smolagents,
        llama_index,
        raw_openai,
        raw_anthropic,
    ],
)
def test_the_model_reads_every_outcome_and_the_run_goes_on(loop, web, fake_web, endpoint):
    seen = loop(web, endpoint)
    assert fake_web.recorded(Send)[0].json["time_range"] == "week"
    assert "Teapots" not in web.fetch("https://example.org/new", "TEAPOTS", "page").unwrap().text
    assert [words in text for text, (*_, words) in zip(seen, SCRIPT, strict=True)] == [True] * 5, (
        seen
    )


def test_raw_calls_as_dicts_to_a_chosen_tool(web):
    only_search = web.tools()[1:]
    assert [tool["name"] for tool in openai_adapter.response_tools(only_search)] == ["WebSearch"]
    item = asyncio.run(
        openai_adapter.arespond(
            only_search, {"call_id": "1", "name": "WebFetch", "arguments": "{}"}
        )
    )
    assert (item["type"], "Use: WebSearch" in item["output"]) == ("function_call_output", True)
    block = {"id": "1", "name": "WebSearch", "input": {"query": "ab"}}
    assert not asyncio.run(anthropic_adapter.arespond(only_search, block))["is_error"]


@pytest.mark.parametrize(
    ("module", "package", "extra"),
    [
        ("adapters.langchain", "langchain_core.tools", "langchain"),
        ("adapters.pydantic_ai", "pydantic_ai", "pydantic-ai"),
        ("adapters.openai_agents", "agents", "openai-agents"),
        ("adapters.smolagents", "smolagents", "smolagents"),
        ("adapters.llama_index", "llama_index.core.tools.types", "llama-index"),
        ("mcp_server", "uvicorn", "mcp"),
        ("handlers.cache.redis_store", "redis", "redis"),
    ],
)
def test_a_missing_package_names_its_extra(module, package, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.delitem(sys.modules, f"webstages.{module}", raising=False)
    with pytest.raises(ImportError, match=rf"webstages\[{extra}\]"):
        importlib.import_module(f"webstages.{module}")


def test_smolagents_gets_no_more_than_a_code_agent_prints_unless_it_asks(fake_web):
    adapter = pytest.importorskip("webstages.adapters.smolagents", exc_type=ImportError)
    url = "https://example.com/"
    fetch, _ = adapter.tools(fake_web.page(url, "<p>Some words to read." * 4000).web())
    text = fetch(url=url, prompt="words", mode="page", fresh=True)
    assert (len(text) < 50_000, "offset=" in text, fake_web.requested) == (True, True, [url])
    assert len(fetch(url=url, prompt="words", mode="page", max_chars=70_000)) > 50_000
    assert len(fetch(url=url, prompt="words")) < 10_000
