import runpy
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.programs import listening, program, run_python
from tests.support.servers import free_port, response
from tests.support.shared import ROOT
from webstages import Settings
from webstages.policies import Secret

EXAMPLE = str(ROOT / "examples/multi_tenant.py")
sdk = pytest.importorskip("opentelemetry.sdk.trace")


def private(sock, request):
    token = (request.headers["authorization"] or "").removeprefix("Bearer token-of-")
    sock.sendall(response(f"<title>Of {token}</title>Private to {token}", 200 if token else 401))


@pytest.fixture
def store():
    redis, port = pytest.importorskip("redis"), free_port()
    server = program("redis-server", "valkey-server")
    with (
        listening([server, "--port", str(port), "--bind", "127.0.0.1", "--save", ""], port),
        redis.Redis("127.0.0.1", port) as client,
    ):
        client.url = f"redis://127.0.0.1:{port}"
        yield client


def test_nothing_crosses_between_accounts(site, store):
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    example, provider, spans = runpy.run_path(EXAMPLE), sdk.TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    shared = Settings(allow_networks="127.0.0.0/8,::1", cache_url=store.url)
    site.serve("/me", private)
    mine, public = site.url("/me", "localhost"), site.serve("/", response("Public"))

    def web(name, hosts, quota):
        account = example["Account"](name, hosts, "localhost", Secret(f"token-of-{name}"), quota)
        return example["web_for"](account, shared, provider.get_tracer("test"))

    def seen(web, url):
        outcome = web.fetch(url, "a")
        return outcome.map(lambda answer: answer.text).value_or(None) or outcome.failure().code

    both = ("localhost", "127.0.0.1")
    with web("ann", both, 4) as ann, web("bob", both, 99) as bob, web("cy", both[:1], 9) as cy:
        assert [seen(account, public) for account in (ann, cy)] == ["Public", "blocked_by_policy"]
        assert [bob.fetch(public, "a").unwrap().cached for _ in range(2)] == [False, True]
        with ThreadPoolExecutor(8) as pool:
            found = list(pool.map(seen, [ann, bob] * 8, [mine] * 16))
    assert sorted(found[::2]) == ["Private to ann"] * 3 + ["account_quota"] * 5
    assert found[1::2] == ["Private to bob"] * 8
    stored = [store.get(key) for key in store.scan_iter() if store.type(key) == b"string"]
    assert [b"Public" in entry for entry in stored] == [True, True]
    assert not any(
        request.headers["authorization"] for request in site.requests if request.path == "/"
    )

    by_id = {span.context.span_id: span for span in spans.get_finished_spans()}

    def path(span):
        parent = span.parent and by_id[span.parent.span_id]
        assert not parent or parent.attributes["account"] == span.attributes["account"]
        return f"{path(parent) if parent else ''}/{span.name}"

    assert {"/redirects/cache/sign", "/redirects/cache/convert/convert.html/html.write"} <= set(
        map(path, by_id.values())
    )


def test_it_runs_as_a_program(site):
    site.serve("/me", private)
    run_file = "import runpy, sys; runpy.run_path(sys.argv.pop(1), run_name='__main__')"
    shown = run_python(
        run_file, EXAMPLE, "localhost", "token-of-me", *[site.url("/me", "localhost")] * 2
    )
    assert shown.splitlines() == ["member Of me"] * 2 + ["guest http_status", "guest account_quota"]
