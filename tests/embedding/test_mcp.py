import asyncio
import os
import subprocess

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
                {"url": "https://10.0.0.1/", "prompt": "a"},
                {"url": 1},
            ]
            return tools, [await session.call_tool("WebFetch", arguments) for arguments in calls]

    tools, (page, refused, wrong) = asyncio.run(main())
    assert all(tool.annotations.read_only_hint for tool in tools)
    assert (page.is_error, page.structured_content, len(page.content)) == (False, None, 1)
    assert "# Hi" in page.content[0].text
    assert (refused.is_error, wrong.is_error, "allow_networks" in refused.content[0].text) == (
        True,
    ) * 3
    return [tool.name for tool in tools]


def test_stdio(mcp, site):
    server = mcp.StdioServerParameters(
        command=COMMAND, args=["mcp", "--only", "fetch"], env=dict(os.environ)
    )
    assert drive(lambda: mcp.Client(server), site.serve("/", response("<h1>Hi"))) == ["WebFetch"]


@pytest.mark.parametrize("token", ["", "t0ken"])
def test_http(mcp, site, token, monkeypatch):
    import httpx2
    from mcp.client.streamable_http import streamable_http_client

    monkeypatch.setenv("WEBSTAGES_MCP_TOKEN", token)
    port = free_port()
    url, command = (
        f"http://127.0.0.1:{port}/mcp",
        [COMMAND, "mcp", "--transport", "http", "--port", str(port)],
    )

    def client():
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"} if token else {})
        return mcp.Client(streamable_http_client(url, http_client=http))

    with listening(command, port):
        assert drive(client, site.serve("/", response("<h1>Hi"))) == ["WebFetch", "WebSearch"]
        for headers in (
            {"Host": "rebound.test"},
            {"Authorization": "Bearer wrong", "Origin": "https://a.test"},
        ):
            assert urllib3.request("POST", url, json={}, headers=headers).status in (
                (401,) if token else (403, 421)
            )
        taken = subprocess.run(command, capture_output=True, text=True)
        assert (taken.returncode, "Cannot listen" in taken.stderr) == (2, True)


def test_another_bind_needs_a_token(mcp):
    refused = subprocess.run(
        [COMMAND, "mcp", "--transport", "http", "--host", "0.0.0.0"],
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (refused.returncode, "WEBSTAGES_MCP_TOKEN" in refused.stderr) == (2, True)
