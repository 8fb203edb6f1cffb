"""What the browser's tests and its benchmark share."""

import hashlib
import mimetypes
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from tests.support.servers import response
from webstages import Settings

APPS = Path(__file__).with_name("apps")
PAGE = "https://site.test/"


def browser_settings(**values):
    """The sandbox is off only for root, whom Chromium refuses it. A busy machine needs the time."""
    return Settings(
        **{"browser": "auto", "browser_sandbox": os.geteuid() != 0, "timeout": 120, **values}
    )


def app(script, body=""):
    return f"<!doctype html><title>App</title><div id=root></div>{body}<script>{script}</script>"


def built_apps():
    """The apps hold third-party code, so they are built outside the checkout, once."""
    sources = b"".join(path.read_bytes() for path in sorted(APPS.rglob("*")) if path.is_file())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "webstages"
    folder = cache / f"apps-{hashlib.sha256(sources).hexdigest()[:12]}"
    if not folder.exists():
        if not shutil.which("npm"):
            return None
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            subprocess.run(["sh", APPS / "build.sh", f"{scratch}/site"], check=True)
            with suppress(OSError):  # Another worker was first.
                Path(scratch, "site").rename(folder)
    return folder


def serve_apps(server, folder, apps):
    """As `apps.json` asks. The server is `other.test` too, on its own port."""
    rules = {path: rule for each in apps for path, rule in each.get("server", {}).items()}

    def reply(file, rule):
        def send(sock, request):
            time.sleep(rule.get("delay", 0))
            other = f"https://other.test:{server.port}".encode()
            body = file.read_bytes().replace(b"https://other.test", other)
            kind = mimetypes.guess_type(file.name)[0] or "text/plain"
            status = 200 if request.method == rule.get("method", "GET") else 405
            sock.sendall(response(body, status, kind, **rule.get("headers", {})))

        return send

    for file in filter(Path.is_file, folder.rglob("*")):
        path = f"/{file.relative_to(folder)}"
        server.serve(path.removesuffix("index.html"), reply(file, rules.get(path, {})))


def processes_under(folder):
    """The keepers and browsers whose temporary folder is `folder`. Linux only."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            words = (process / "cmdline").read_bytes()
            is_keeper = b"keeper.py" in words and (
                f"TMPDIR={folder}\0".encode() in (process / "environ").read_bytes()
            )
            is_browser = f"{folder}/".encode() in words
            if is_keeper or is_browser or os.readlink(process / "cwd").startswith(f"{folder}/"):
                found.append(int(process.name))
    return found


def eventually(is_so, seconds=60):
    give_up = time.monotonic() + seconds
    while not is_so() and time.monotonic() < give_up:
        time.sleep(0.05)
    return bool(is_so())
