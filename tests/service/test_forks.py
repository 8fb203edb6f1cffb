import os
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import pytest

from tests.support.pdfs import pdf
from tests.support.programs import listening, run_python
from tests.support.servers import free_port, json_response, response
from tests.support.shared import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork.")


@pytest.mark.slow
def test_preloaded_gunicorn_workers_never_get_anothers_summary(site, endpoint):
    pytest.importorskip("gunicorn")

    def echo(sock, request):
        question = request.json["messages"][-1]["content"].rpartition("Question: ")[2]
        sock.sendall(json_response({"choices": [{"message": {"content": question}}]}))

    def ask(number):
        connection = HTTPConnection("127.0.0.1", port, timeout=120)
        connection.request("GET", f"/question-{number}")
        return connection.getresponse().read().decode().split(" ", 1)

    endpoint.serve("/v1/chat/completions", echo)
    port, app = free_port(), "tests.service.preloaded_app:app"
    environment = os.environ | {
        "PAGE_URL": site.serve("/", response("<p>A page")),
        "WEBSTAGES_LLM_URL": endpoint.url("/v1"),
        "WEBSTAGES_LLM_MODEL": "echo",
    }
    command = [sys.executable, "-m", "gunicorn", "--preload", "-w4", f"-b127.0.0.1:{port}", app]
    with listening(command, port, env=environment, cwd=ROOT) as server:
        try:
            with ThreadPoolExecutor(8) as pool:
                workers, answers = zip(*pool.map(ask, range(1000)), strict=True)
        finally:
            server.terminate()
            server.wait(60)
    assert list(answers) == [f"question-{number}" for number in range(1000)]
    assert len(set(workers)) > 1


def test_a_child_waits_for_no_download_worker_or_loop_of_its_parent():
    code = """
import os, threading
from returns.result import Success
from webstages.pipeline import stage
from webstages.testing import FakeWeb

parent, busy, done = os.getpid(), threading.Semaphore(0), threading.Event()
urls = [f"https://example.com/{number}" for number in range(5)]

def hold(body):
    if os.getpid() == parent and body.url != urls[0]:
        busy.release()
        done.wait()
    return Success(body)

async def summarize(request):
    return request.prompt

fake = FakeWeb()
for url in urls:
    fake.page(url, "<p>a")
web = fake.web(summarize=summarize, fetch_pipeline=lambda d: d.insert_before("html.parse", stage("hold", hold)))
web.fetch(urls[0], "first")
for url in urls[1:]:
    threading.Thread(target=web.fetch, args=(url, "a")).start()
    busy.acquire()
if os.fork() == 0:
    print(web.fetch(urls[1], "child").unwrap().text, flush=True)
    web.close()
    os._exit(0)
os.wait()
done.set()
print(web.fetch(urls[1], "parent").unwrap().text)
"""
    assert run_python(code, timeout=120) == "child\nparent\n"


@pytest.mark.slow
@pytest.mark.parametrize("module", ["urllib3.util", "subprocess"])
def test_a_fork_during_another_threads_first_fetch(site, module):
    code = """
import os, signal, sys, threading, time
from webstages import Web

def slow_import(frame, *_):
    if frame.f_globals["__name__"] == sys.argv[2] and frame.f_code.co_name == "<module>":
        is_importing.set()
        time.sleep(0.5)

is_importing, web = threading.Event(), Web()
threading.settrace(slow_import)
threading.Thread(target=web.fetch, args=(sys.argv[1], "a"), daemon=True).start()
assert is_importing.wait(60)
if not os.fork():
    signal.alarm(40)
    print(web.fetch(sys.argv[1], "a").unwrap().text.split()[-1], flush=True)
    os._exit(0)
os.wait()
"""
    url = site.serve("/", response(pdf("Hello."), content_type="application/pdf"))
    assert run_python(code, url, module, timeout=120) == "Hello.\n"


def test_a_worker_that_gevent_patches_after_the_fork(site):
    pytest.importorskip("gevent")
    code = """
import os, sys
from webstages import Web

web = Web()
web.fetch(sys.argv[1], "a").unwrap()
if not os.fork():
    from gevent import monkey, spawn
    monkey.patch_all()
    for call in [spawn(web.fetch, f"{sys.argv[1]}?{n}", "a") for n in range(2)]:
        print(call.get().unwrap().text.split()[-1], flush=True)
    os._exit(0)
sys.exit(os.wait()[1] != 0)
"""
    site.serve("/", response(pdf("Hello."), content_type="application/pdf"))
    assert run_python(code, site.url(host="localhost"), timeout=120) == "Hello.\n" * 2
