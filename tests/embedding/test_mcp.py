import asyncio
import json
import os
import subprocess
import threading
from functools import partial

import pytest
import urllib3

from tests.support.programs import SCRIPTS, listening
from tests.support.servers import free_port, response

COMMAND = str(SCRIPTS / "webstages")


@pytest.fixture
def mcp():
    return pytest.importorskip("mcp")


def drive(client, url):
    async def main():
        async with client() as session:
            tools = (await session.list_tools()).tools
            calls = [
                {"url": url, "prompt": "a"},
                {"url": url.replace("//", "//me:pw@"), "prompt": "a"},
                {"url": 1},
            ]
            return tools, [await session.call_tool("WebFetch", arguments) for arguments in calls]

    tools, (page, refused, wrong) = asyncio.run(main())
    assert all(tool.annotations.read_only_hint for tool in tools)
    assert tools[0].meta["anthropic/maxResultSizeChars"] > 110_000
    assert (page.is_error, page.structured_content, len(page.content)) == (False, None, 1)
    assert "# Hi" in page.content[0].text
    assert (refused.is_error, wrong.is_error, "password" in refused.content[0].text) == (True,) * 3
    return [tool.name for tool in tools]


def leave_during_a_download(client, site):
    asked, closed = threading.Event(), threading.Event()

    def wait_for_close(sock, request):
        asked.set()
        try:
            sock.recv(1)
        finally:
            closed.set()

    async def call():
        async with client() as session:
            await session.call_tool(
                "WebFetch", {"url": site.serve("/slow", wait_for_close), "prompt": "a"}
            )

    async def main():
        task = asyncio.create_task(call())
        assert await asyncio.to_thread(asked.wait, 60)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(main())
    assert closed.wait(20)


@pytest.mark.slow
def test_stdio_ends_with_its_input_even_during_a_download(mcp, site, monkeypatch):
    monkeypatch.setenv("WEBSTAGES_TIMEOUT", "600")
    asked = threading.Event()
    url = site.serve("/", lambda *_: asked.set())
    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "a", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {
            "id": 2,
            "method": "tools/call",
            "params": {"name": "WebFetch", "arguments": {"url": url, "prompt": "a"}},
        },
    ]
    with subprocess.Popen(
        [COMMAND, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    ) as server:
        try:
            for message in messages:
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            assert asked.wait(60)
            server.stdin.close()
            assert server.wait(30) == 0
        finally:
            server.kill()


@pytest.mark.slow
def test_stdio(mcp, site):
    server = mcp.StdioServerParameters(
        command=COMMAND, args=["mcp", "--only", "fetch"], env=dict(os.environ)
    )
    assert drive(lambda: mcp.Client(server), site.serve("/", response("<h1>Hi"))) == ["WebFetch"]


@pytest.mark.slow
@pytest.mark.parametrize("token", ["", "t0ken"])
def test_http(mcp, site, token, monkeypatch):
    import httpx2
    from mcp.client.streamable_http import streamable_http_client

    monkeypatch.setenv("WEBSTAGES_MCP_TOKEN", token)
    monkeypatch.setenv("WEBSTAGES_TIMEOUT", "600")
    port = free_port()
    url, command = (
        f"http://127.0.0.1:{port}/mcp",
        [COMMAND, "mcp", "--transport", "http", "--port", str(port)],
    )

    def client(**options):
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"} if token else {})
        return mcp.Client(streamable_http_client(url, http_client=http), **options)

    with listening(command, port):
        assert drive(client, site.serve("/", response("<h1>Hi"))) == ["WebFetch", "WebSearch"]
        for headers in (
            {"Host": "rebound.test"},
            {"Authorization": "Bearer wrong", "Origin": "https://a.test"},
        ):
            assert urllib3.request("POST", url, json={}, headers=headers).status in (
                (401,) if token else (403, 421)
            )
        mine = {"Authorization": f"Bearer {token}", "Accept": "application/json"}
        ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
        statuses = [
            urllib3.request("POST", url, json=ping, headers=mine | headers).status
            for headers in (
                {"Origin": "https://a.test"},
                {"Host": "localhost", "Origin": "http://localhost"},  # As for port 80.
                {"Host": "mcp.test"},
            )
        ]
        assert statuses == [403, 200, 200 if token else 421]
        leave_during_a_download(partial(client, mode="auto" if token else "legacy"), site)
        taken = subprocess.run(command, capture_output=True, text=True)
        assert (taken.returncode, "Cannot listen" in taken.stderr) == (2, True)


@pytest.mark.slow
def test_another_bind_needs_a_token(mcp):
    refused = subprocess.run(
        [COMMAND, "mcp", "--transport", "http", "--host", "0.0.0.0"],
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (refused.returncode, "WEBSTAGES_MCP_TOKEN" in refused.stderr) == (2, True)
