"""Find Chromium, and run one with no network under a keeper process.

`NO_NETWORK` is the guard: interception alone misses WebSockets, WebRTC, preconnects and more.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Self
from weakref import WeakSet

# The headless shell comes first, since it takes a third of the CPU and half of the memory.
_PLACES = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "chrome",
    "/usr/bin/chromium-headless-shell",
    "/usr/bin/chromium",
    "/usr/bin/chromium-browser",
    "/opt/google/chrome/chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "~/Applications/Chromium.app/Contents/MacOS/Chromium",
    "~/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
NO_NETWORK = (
    # This alone stops all TCP, to literal addresses too, and all DNS.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # A second wall for TCP. Without the bypass rule, loopback would go round it.
    "--proxy-server=http://proxy.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    # WebRTC's UDP. Chromium heeds only the first, and the headless shell only the second.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
)
_FEATURES_OFF = (
    "BackForwardCache",
    "DialMediaRouteProvider",
    "MediaRouter",  # It would look for screens on the local network.
    "OptimizationHints",
    "Prerender2",
    "SpareRendererForSitePerProcess",
    "Translate",
    "WebRtcHideLocalIpsWithMdns",
)
_BLINK_SETTINGS = (
    "allowRunningOfInsecureContent=true",  # The loader makes every request HTTPS.
    "defaultTextEncodingName=UTF-8",
    "lazyLoadEnabled=false",
)
_QUIET = (
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-startup-window",
    "--block-new-web-contents",
    "--deny-permission-prompts",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-sync",
    "--force-prefers-reduced-motion",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
    "--js-flags=--max-old-space-size=256",
    f"--disable-features={','.join(_FEATURES_OFF)}",
    f"--blink-settings={','.join(_BLINK_SETTINGS)}",
)
_END_SECONDS = 8
# It runs a site's code, so it is not given the environment's secrets.
_KEPT_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "PYTHONHOME", "FONTCONFIG_PATH", "FONTCONFIG_FILE")
_sockets: WeakSet[socket.socket] = WeakSet()


def find_browser(given: str | None) -> str:
    if sys.platform not in ("linux", "darwin"):
        raise ValueError(
            f"The setting browser works on Linux and macOS, and this is {sys.platform}. "
            "Set browser to off, or run under WSL or in a Linux container."
        )
    for place in [given] if given else _PLACES:
        if (found := shutil.which(os.path.expanduser(place))) and (given or not _is_snap(found)):
            return os.path.abspath(found)
    if given:
        raise ValueError(
            f"browser_path is not a program that can be run: {given!r}. Give the path of "
            "Chromium's or Chrome's executable, or set browser to off."
        )
    raise ValueError(
        "The setting browser needs Chromium or Chrome, and neither was found. Install one (on "
        "Debian: apt install chromium-headless-shell; a snap will not do), set browser_path, or "
        "set browser to off."
    )


def _is_snap(path: str) -> bool:
    """Whether it is a snap, or Ubuntu's script that starts one. A snap has a /tmp of its own, out
    of the keeper's reach, so a profile would stay there for each page."""
    with suppress(OSError), open(path, "rb") as file:
        if (start := file.read(4096)).startswith(b"#!"):
            return b"/snap/bin/" in start
    return os.path.basename(os.path.realpath(path)) == "snap"


def command(path: str, has_sandbox: bool) -> list[str]:
    return [path, *NO_NETWORK, *_QUIET, *([] if has_sandbox else ["--no-sandbox"])]


def private_socket_pair() -> tuple[socket.socket, socket.socket]:
    """Sockets that a forked child does not keep."""
    pair = socket.socketpair()
    _sockets.update(pair)
    return pair


def _close_inherited() -> None:
    for inherited in list(_sockets):
        inherited.close()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_close_inherited)


class Browser:
    """A running browser, as a context manager. A forked child would run a generator's `finally`."""

    def __init__(self, python: str, command: list[str]) -> None:
        environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        keeper = str(Path(__file__).with_name("keeper.py"))
        self._host = os.getpid()
        self.socket, theirs = private_socket_pair()
        with theirs:
            try:
                self._keeper = subprocess.Popen(
                    [python, "-P", "-S", keeper, str(self._host), *command],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env={**environment, "TMPDIR": tempfile.gettempdir()},
                    start_new_session=True,  # A signal to the host's group must spare the keeper.
                )
            except BaseException:
                self.socket.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()
        if os.getpid() == self._host:
            self._keeper.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._keeper.wait(_END_SECONDS)
