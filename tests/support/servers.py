"""A raw HTTP server on loopback, with or without TLS, that can misbehave in any way."""

import json
import socket
import socketserver
import ssl
import threading
from contextlib import suppress
from http.client import parse_headers
from typing import NamedTuple


class Request(NamedTuple):
    method: str
    path: str
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def response(body=b"", status=200, content_type="text/html; charset=utf-8", **headers):
    body = body.encode() if isinstance(body, str) else body
    fields = {"content_type": content_type, "content_length": len(body), **headers}
    lines = [f"{k.replace('_', '-')}: {v}\r\n" for k, v in fields.items() if v is not None]
    return f"HTTP/1.1 {status} X\r\n{''.join(lines)}\r\n".encode("latin-1") + body


def json_response(value, status=200, **headers):
    return response(json.dumps(value), status, "application/json", **headers)


def then_close(data):
    def reply(sock, request):
        sock.sendall(data)
        raise ConnectionAbortedError

    return reply


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as sock:
        return sock.getsockname()[1]


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        server, sock = self.server, self.request
        server.connections += 1
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError):
            sock = server.tls.wrap_socket(sock, server_side=True) if server.tls else sock
            with sock, sock.makefile("rb") as lines:
                # A client that is cancelled may leave a request's first line unfinished.
                while len(first := lines.readline().decode("latin-1").split()) > 1:
                    headers = parse_headers(lines)
                    body = lines.read(int(headers.get("content-length", 0)))
                    server.answer(sock, Request(first[0], first[1], headers, body))


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 512

    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port = self.server_address[1]
        self.requests, self.connections, self.routes, self.tls = [], 0, {}, None
        self.stopped = threading.Event()
        if certificate:
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(self.tls)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    def url(self, path="/", host="127.0.0.1"):
        return f"{'https' if self.tls else 'http'}://{host}:{self.port}{path}"

    def serve(self, path, *replies):
        """Each reply is bytes, or a function of the socket and the request. The last repeats."""
        self.routes[path] = list(replies)
        return self.url(path)

    def answer(self, sock, request):
        self.requests.append(request)
        replies = self.routes.get(request.path.partition("?")[0], [response("", 404)])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply(sock, request) if callable(reply) else sock.sendall(reply)

    def drip(self, at_once, slowly):
        def reply(sock, request):
            sock.sendall(at_once)
            for byte in slowly:
                if self.stopped.wait(0.05):
                    return
                sock.sendall(bytes([byte]))

        return reply
