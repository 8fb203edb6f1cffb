"""Load on a loopback TLS server in another process: python -m benchmarks.load

It shows what a fetch costs beside bare urllib3, 200 async calls that share one download, a
cache hit among large conversions, how soon a timeout ends the work, what a further `Web` costs,
and 10,000 fetches on 64 threads, of which a tenth meet a fault. Linux only.
"""

import asyncio
import gzip
import multiprocessing
import os
import ssl
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import trustme
import urllib3
from attrs import evolve
from returns.result import Success

from benchmarks.hostile import SECTION, filled
from tests.support.child_site import loopback_only
from tests.support.pdfs import pdf
from tests.support.servers import Server, response, then_close
from webstages import Settings, Web

PAGE = (
    "<title>Page</title><h1>Page {}</h1>" + "<p>A short paragraph, with <a href=/x>a link</a>." * 3
)
FAULTS = [
    (response("Busy", 503), "http_status"),
    (then_close(response(PAGE)[:-9]), "connection_failed"),
    (response(gzip.compress(PAGE.encode())[:-9], content_encoding="gzip"), "connection_failed"),
    (response("", content_length=2**30), "too_large"),
    (response("", 302, location="https://elsewhere.example/"), "redirect_elsewhere"),
]
SETTINGS = Settings(allow_networks="127.0.0.0/8,::1")


def fault_of(number):
    return FAULTS[number // 10 % len(FAULTS)] if number % 10 == 9 else (None, None)


def serve(ca_file, pipe):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca_file)

    def page(sock, request):
        number = int(request.path.partition("?")[2])
        reply = fault_of(number)[0] or response(PAGE.format(number))
        reply(sock, request) if callable(reply) else sock.sendall(reply)

    with Server(authority.issue_cert("127.0.0.1", "localhost")) as server:
        server.serve("/", page)
        server.serve("/1mb", response(filled(SECTION, 2**20)))
        server.serve("/10mb", response(filled(SECTION, 10 * 2**20)))
        dense = "Some words on a page. " * 100
        server.serve("/pdf", response(pdf(*[dense] * 2000), content_type="application/pdf"))
        pipe.send(server.port)
        while pipe.recv():
            pipe.send(len(server.requests))
            server.requests.clear()


def overhead(url, server):
    """By the clock, and in the CPU of client and server, which other programs sway less."""
    server_clock = ~server.pid << 3 | 2  # Linux's id for the CPU time of a process.

    def now():
        return time.perf_counter(), time.process_time() + time.clock_gettime(server_clock)

    bare = urllib3.PoolManager(ssl_context=ssl.create_default_context())
    with Web(SETTINGS) as web:
        calls = {
            "bare": lambda at: bare.request("GET", at).data,
            "uncached": lambda at: web.fetch(at, "What?").unwrap(),
            "cached": lambda at: web.fetch(at, "What?").unwrap(),
        }
        times = {name: [] for name in calls}
        for number in range(0, 20_000, 10):
            for name, call in calls.items():
                started = now()
                call(f"{url}?{number}")
                times[name].append([end - start for start, end in zip(started, now(), strict=True)])
    for at, measure in enumerate(("clock", "CPU")):
        base, uncached, cached = (1000 * median(row[at] for row in rows) for rows in times.values())
        print(
            f"{url}, {measure}: bare GET {base:.2f} ms; "
            f"uncached {uncached / base:.2f} times, cached {cached / base:.2f}"
        )


async def shared_download(url):
    async def slow_model(request):
        return await asyncio.sleep(1, "A summary.")

    async with Web(SETTINGS, summarize=slow_model) as web:
        started = time.perf_counter()
        outcomes = await asyncio.gather(*(web.afetch(f"{url}?0", "What?") for _ in range(200)))
    assert all(isinstance(outcome, Success) for outcome in outcomes)
    return time.perf_counter() - started


async def hits_among_conversions(url):
    async with Web(evolve(SETTINGS, timeout=600)) as web:
        started, waits = time.perf_counter(), []
        pages = asyncio.gather(*(web.afetch(f"{url}1mb?{number}", "Part") for number in range(50)))
        while not pages.done():
            asked = time.perf_counter()
            # The large pages may push the small one out, and then it is no hit.
            if (await web.afetch(f"{url}?0", "What?")).unwrap().cached:
                waits.append(time.perf_counter() - asked)
            await asyncio.sleep(0.1)
        total = time.perf_counter() - started
    assert all(isinstance(outcome, Success) for outcome in pages.result())
    print(
        f"50 pages of 1 MB: {total:.1f} s. The slowest of {len(waits)} cache hits meanwhile: "
        f"{max(waits):.3f} s, 1/{total / max(waits):.0f} of that (median {median(waits):.3f} s)"
    )


def timeouts(url):
    for path in ("10mb", "pdf"):
        with Web(evolve(SETTINGS, timeout=1)) as web:
            started = time.perf_counter()
            outcome = web.fetch(url + path, "Part")
            elapsed, spent = time.perf_counter() - started, time.process_time()
            children = sum(
                len(f.read_text().split()) for f in Path("/proc/self/task").glob("*/children")
            )
            time.sleep(1)
        result = "read" if isinstance(outcome, Success) else outcome.failure().code
        print(
            f"timeout=1, {path}: {result} after {elapsed:.2f} s; {children - 1} children left, "
            f"{time.process_time() - spent:.2f} CPU s in the next second"
        )


def further_webs(url):
    def cost(call):
        started = time.process_time()
        for number in range(200):
            call(number)
        return (time.process_time() - started) * 5

    def use_once(number):
        with Web(evolve(SETTINGS, cache_namespace=number)) as web:
            web.fetch(f"{url}?0", "What?").unwrap()

    building = cost(lambda number: Web(evolve(SETTINGS, allow_hosts=[f"a{number}.example"])))
    print(f"A further Web: {building:.2f} CPU ms; with a first fetch {cost(use_once):.2f}")


def soak(url):
    def is_right(number):
        outcome = web.fetch(f"{url}?{number}", "What?")
        if isinstance(outcome, Success):
            return not fault_of(number)[1] and outcome.unwrap().text.startswith(
                f"# Page {number}\n"
            )
        return outcome.failure().code == fault_of(number)[1]

    with Web(SETTINGS) as web, ThreadPoolExecutor(64) as pool:
        for start in range(0, 10_000, 2000):
            started = time.perf_counter()
            right = Counter(pool.map(is_right, range(start, start + 2000)))
            memory = int(Path("/proc/self/statm").read_text().split()[1]) * 4096 // 2**20
            print(
                f"{start + 2000:6} fetches: {right[False]} wrong, "
                f"{threading.active_count()} threads, "
                f"{len(os.listdir('/proc/self/fd'))} open files, {memory} MB, "
                f"{2000 / (time.perf_counter() - started):.0f} a second"
            )


def main():
    loopback_only.install()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SSL_CERT_FILE"] = ca_file = f"{folder}/ca.pem"
        pipe, other_end = multiprocessing.Pipe()
        server = multiprocessing.Process(target=serve, args=(ca_file, other_end), daemon=True)
        server.start()
        port = pipe.recv()
        by_address, by_name = (f"https://{host}:{port}/" for host in ("127.0.0.1", "localhost"))
        elapsed = asyncio.run(shared_download(by_name))
        pipe.send(True)
        print(f"200 afetch calls with a model of 1 s: {elapsed:.2f} s, {pipe.recv()} download")
        overhead(by_address, server)
        overhead(by_name, server)
        further_webs(by_address)
        timeouts(by_address)
        asyncio.run(hits_among_conversions(by_address))
        soak(by_name)


if __name__ == "__main__":
    main()
