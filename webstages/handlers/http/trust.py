"""The trusted certificates. Loading them costs far more than a request, so a process does it once.

A client's context holds no connection, and resumes no session unless it is handed one.
"""

import os
import re
import ssl
import sys
import threading
from contextlib import suppress

from webstages.handlers.clock import next_wait
from webstages.handlers.http.pools import ATTEMPT
from webstages.handlers.per_process import PerProcess

_PLATFORM: str = sys.platform
# python.org's Python for macOS comes with no roots, and Windows fetches most only for other TLS.
_SHORT_OF_ROOTS = ("darwin", "win32")
_loading = PerProcess(threading.Lock)
_contexts: PerProcess[dict[object, ssl.SSLContext]] = PerProcess(dict)


def tls_context() -> ssl.SSLContext:
    """A context that trusts the system's store and `SSL_CERT_FILE`, remade when either changes."""
    paths, contexts = ssl.get_default_verify_paths(), _contexts.get()
    files = (paths.cafile, paths.capath, paths.openssl_cafile)
    sources = (files, *map(_file_version, files), os.environ.get("SSLKEYLOGFILE"))
    with _loading.get():
        if sources not in contexts:
            contexts.clear()
            contexts[sources] = _new_context(paths)
        return contexts[sources]


def _file_version(path: str | None) -> object:
    try:
        facts = os.stat(path or "")
    except OSError:
        return None
    return facts.st_ino, facts.st_size, facts.st_mtime_ns


def _new_context(paths: ssl.DefaultVerifyPaths) -> ssl.SSLContext:
    in_folder = _hashed_certificates(paths.capath)
    # OpenSSL reads a folder's certificates as it needs them, and a bundle all at once.
    context = ssl.create_default_context(capath=paths.capath if in_folder else None)
    # It would read only one of these two bundles, and with a folder it reads neither.
    for bundle in {paths.cafile, paths.openssl_cafile} - {None if in_folder else paths.cafile}:
        with suppress(OSError):
            if bundle and not (in_folder and _certificates(bundle) <= in_folder):
                context.load_verify_locations(bundle)
    # Python 3.13 sets this, which refuses many companies' authorities for their form alone.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if _PLATFORM == "win32":
        context.sslsocket_class = _InterruptibleSocket
    if _PLATFORM in _SHORT_OF_ROOTS:
        import certifi

        context.load_verify_locations(certifi.where())
    return context


def _hashed_certificates(folder: str | None) -> set[bytes]:
    """Those that OpenSSL can find in a folder, where each file is named for its subject's hash."""
    found: set[bytes] = set()
    with suppress(OSError):
        for name in os.listdir(folder) if folder and _PLATFORM != "win32" else ():
            if re.fullmatch(r"[0-9a-f]{8}\.\d", name):
                with suppress(OSError):
                    found |= _certificates(os.path.join(folder or "", name))
    return found


def _certificates(path: str) -> set[bytes]:
    """A PEM file's blocks, for comparing files."""
    with open(path, "rb") as file:
        blocks = file.read().split(b"-----BEGIN")[1:]
    return {block.partition(b"-----END")[0] for block in blocks}


class _InterruptibleSocket(ssl.SSLSocket):
    """Waits for the handshake in short steps: on Windows, Ctrl-C and a cancel wake no wait."""

    def do_handshake(self, block: bool = False) -> None:
        deadline = ATTEMPT.get().deadline
        while True:
            self.settimeout(next_wait(deadline))
            with suppress(TimeoutError):
                return super().do_handshake(block)
