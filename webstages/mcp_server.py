"""The tools as an MCP server, over stdio or stateless streamable HTTP.

It uses the SDK's low-level server, which takes the tools' own schemas and sends text once.
"""

import asyncio
import hmac
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from webstages.extras import needs_extra
from webstages.policies.address import parse_address
from webstages.tool_text import ToolResult
from webstages.tools import Tool, acall_by_name
from webstages.version import VERSION

with needs_extra("mcp"):
    import anyio
    import uvicorn
    from mcp import types
    from mcp.server.lowlevel import Server
    from mcp.server.stdio import stdio_server
    from mcp.server.transport_security import TransportSecuritySettings
    from starlette.responses import PlainTextResponse

__all__ = ["mcp_server", "serve_http", "serve_stdio"]

App = Callable[[Any, Any, Any], Awaitable[None]]
_READ_ONLY = types.ToolAnnotations(read_only_hint=True, open_world_hint=True)
# Without it, Claude Code swaps a result over 50,000 characters for the path of a file.
_LARGE_RESULTS = {"anthropic/maxResultSizeChars": 120_000}


def mcp_server(tools: Sequence[Tool]) -> "Server[Any]":
    """A server with these tools, for a transport of your own."""

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_described, tools)))

    async def call_tool(context: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        return _result(await acall_by_name(tools, call.name, call.arguments or {}))

    return Server("webstages", version=VERSION, on_list_tools=list_tools, on_call_tool=call_tool)


def serve_stdio(tools: Sequence[Tool]) -> None:
    """Serves until standard input ends."""

    async def serve() -> None:
        server = mcp_server(tools)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(serve())


def serve_http(tools: Sequence[Tool], host: str, port: int, token: str = "") -> None:
    """Serves `/mcp`. Raises `ValueError` if it must not or cannot listen there."""
    address = parse_address(host)
    is_loopback = host.lower() == "localhost" or (address is not None and address.is_loopback)
    if not (is_loopback or token):
        raise ValueError("A bind other than loopback needs a bearer token in WEBSTAGES_MCP_TOKEN.")
    if not 0 <= port <= 65535:
        raise ValueError("The port must be from 0 to 65535.")
    # Without a token, only the check of `Host` keeps a web page out that rebinds its name. With
    # one, a reverse proxy may use any name. Clients write no port 80.
    own = (f"[{host}]" if ":" in host else host, "127.0.0.1", "localhost", "[::1]")
    names = [name + any_port for name in own for any_port in ("", ":*")]
    security = TransportSecuritySettings(
        validate_host=not token,
        allowed_hosts=names,
        allowed_origins=[f"http://{name}" for name in names],
    )
    app: App = mcp_server(tools).streamable_http_app(
        stateless_http=True,
        json_response=True,
        transport_security=security,
    )
    app = _ending_with_its_client(app)
    try:
        uvicorn.run(_guarded(app, token) if token else app, host=host, port=port, access_log=False)
    except SystemExit:
        raise ValueError(f"Cannot listen on {host}, port {port}. Choose another.") from None


def _ending_with_its_client(app: App) -> App:
    """The SDK does this only from protocol 2026-07-28 on. With no sessions, an older client can
    neither cancel its call nor come back for the result."""

    async def watched(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            await app(scope, receive, send)
            return
        messages: asyncio.Queue[Any] = asyncio.Queue(1)

        async def until_disconnect() -> None:
            while (message := await receive())["type"] != "http.disconnect":
                await messages.put(message)
            both.cancel_scope.cancel()

        async with anyio.create_task_group() as both:
            both.start_soon(until_disconnect)
            await app(scope, messages.get, send)
            both.cancel_scope.cancel()

    return watched


def _guarded(app: App, token: str) -> App:
    refusal = PlainTextResponse("A bearer token is required.", 401, {"WWW-Authenticate": "Bearer"})

    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        scheme, _, given = dict(scope.get("headers", ())).get(b"authorization", b"").partition(b" ")
        has_token = scheme.lower() == b"bearer" and hmac.compare_digest(
            given.strip(), token.encode()
        )
        await (app if has_token or scope["type"] == "lifespan" else refusal)(scope, receive, send)

    return guarded


def _described(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.input_schema,
        annotations=_READ_ONLY,
        _meta=_LARGE_RESULTS if tool.name == "WebFetch" else None,
    )


def _result(result: ToolResult) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=result.text)]
    if image := result.image:
        content += [types.ImageContent(type="image", data=image.base64, mime_type=image.media_type)]
    return types.CallToolResult(content=content, is_error=result.is_error)
