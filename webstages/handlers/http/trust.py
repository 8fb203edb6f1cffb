"""The trusted certificates. Loading them costs far more than a request, so a process does it once.

A client's context holds no connection, and resumes no session unless it is handed one.
"""

import os
import ssl
import sys
import threading
from contextlib import suppress

from webstages.handlers.per_process import PerProcess

_PLATFORM: str = sys.platform
# python.org's Python for macOS comes with no roots, and Windows fetches most only for other TLS.
_SHORT_OF_ROOTS = ("darwin", "win32")


class _Loaded:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.sources: object = None
        self.context: ssl.SSLContext | None = None


_loaded = PerProcess(_Loaded)


def tls_context() -> ssl.SSLContext:
    """A context that trusts the system's store and `SSL_CERT_FILE`, remade when either changes."""
    paths, loaded = ssl.get_default_verify_paths(), _loaded.get()
    files = (paths.cafile, paths.capath, paths.openssl_cafile)
    sources = (files, list(map(_file_version, files)), os.environ.get("SSLKEYLOGFILE"))
    with loaded.lock:
        if loaded.context is None or loaded.sources != sources:
            loaded.context, loaded.sources = _new_context(paths), sources
        return loaded.context


def _file_version(path: str | None) -> object:
    try:
        facts = os.stat(path or "")
    except OSError:
        return None
    return facts.st_ino, facts.st_size, facts.st_mtime_ns


def _new_context(paths: ssl.DefaultVerifyPaths) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if paths.cafile != paths.openssl_cafile:  # OpenSSL alone would read one or the other.
        with suppress(OSError):
            context.load_verify_locations(paths.openssl_cafile)
    if _PLATFORM in _SHORT_OF_ROOTS:
        import certifi

        context.load_verify_locations(certifi.where())
    return context
