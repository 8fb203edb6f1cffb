"""Entries in a SQLite file, which the processes of one user share. Any failure is a miss.

Each action opens the file, runs one transaction and closes it. So no connection crosses a fork,
and the file may be deleted at any time. SQLite's journal undoes the write of a killed process.
Nothing waits for the disk, so a power cut may damage the file: a checksum finds that in an entry.
"""

import logging
import os
import sqlite3
import stat
import sys
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import TypeVar

from webstages.handlers.cache.shared import VERSION
from webstages.policies.cache import LIFETIME_SECONDS, Entry, evictions

T = TypeVar("T")
_TABLE = f"webstages_v{VERSION}"
_COLUMNS = "name TEXT PRIMARY KEY, size, stored_at, is_redirect, used_at, checksum, data"
_APPLICATION_ID = b"wbst"  # In the header of a file that holds nothing else.
_APPLICATION_ID_AT = 68
_WAIT_SECONDS = 0.25
_CLOCK_SLACK_SECONDS = 5.0  # An entry from further ahead was stored before the clock was set back.
_log = logging.getLogger("webstages.cache")
# SQLite notes a process's file locks in memory, so a child that was forked during a transaction
# would find the file locked for ever. And closing the file anywhere drops all of those locks.
_in_use = threading.RLock()
if sys.platform != "win32":
    os.register_at_fork(
        before=_in_use.acquire, after_in_parent=_in_use.release, after_in_child=_in_use.release
    )


class SqliteStore:
    """A `ByteStore`. The file and its folder are made on first use."""

    def __init__(self, path: str) -> None:
        if sys.platform == "win32" and path[2:3] == ":":
            path = path.removeprefix("/")  # As in sqlite:////C:/cache.db.
        self._path = os.path.abspath(os.path.expanduser(path))
        self._is_failing = False

    def get(self, name: str) -> tuple[bytes, float] | None:
        return self._attempt(partial(_get, name))

    def put(self, entry: Entry, data: bytes) -> None:
        self._attempt(partial(_put, entry, data))

    def delete(self, name: str) -> None:
        self._attempt(lambda db: db.execute(f"DELETE FROM {_TABLE} WHERE name = ?", (name,)))

    def close(self) -> None:
        """Nothing is held open."""

    def _attempt(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        """The result of `work` on the open file, or None if it fails."""
        if not _in_use.acquire(timeout=2 * _WAIT_SECONDS):
            return None
        try:
            mode = _own_file(self._path)
            db = sqlite3.connect(self._path, timeout=_WAIT_SECONDS, isolation_level=None)
            with closing(db):
                db.execute("PRAGMA synchronous = OFF")
                tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master")]
                if mode & 0o077 and sys.platform != "win32":  # A journal gets the file's mode.
                    os.chmod(self._path, 0o600)
                if not tables:
                    db.execute(f"PRAGMA application_id = {int.from_bytes(_APPLICATION_ID)}")
                if _TABLE not in tables:
                    db.execute(f"CREATE TABLE IF NOT EXISTS {_TABLE} ({_COLUMNS})")
                result = work(db)
        except (sqlite3.Error, OSError, UnicodeError, MemoryError) as error:
            self._after_failure(error)
            return None
        finally:
            _in_use.release()
        self._is_failing = False
        return result

    def _after_failure(self, error: Exception) -> None:
        code = getattr(error, "sqlite_errorname", type(error).__name__)
        if not self._is_failing:
            _log.warning("The cache's file failed (%s) and is passed by. Check cache_url.", code)
        self._is_failing = True
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            with suppress(OSError):
                with open(self._path, "rb") as file:
                    file.seek(_APPLICATION_ID_AT)
                    is_ours = file.read(len(_APPLICATION_ID)) == _APPLICATION_ID
                if is_ours:  # Any other may be a file that was named by mistake.
                    os.remove(self._path)


def _own_file(path: str) -> int:
    """The file's mode, after making it if need be. Another user's file could hold forged pages."""
    if not os.path.exists(path):
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    facts = os.stat(path)
    is_anothers = sys.platform != "win32" and facts.st_uid != os.geteuid()
    if is_anothers or not stat.S_ISREG(facts.st_mode):
        raise PermissionError
    return facts.st_mode


def _get(name: str, db: sqlite3.Connection) -> tuple[bytes, float] | None:
    query = f"SELECT stored_at, checksum, data FROM {_TABLE} WHERE name = ?"
    rows, now = db.execute(query, (name,)).fetchall(), time.time()
    match rows:
        case [(float(stored_at), checksum, bytes(data))] if (
            -_CLOCK_SLACK_SECONDS < now - stored_at < LIFETIME_SECONDS
            and checksum == _checksum(name, stored_at, data)
        ):
            db.execute("PRAGMA busy_timeout = 20")  # The order of use is not worth a wait.
            with suppress(sqlite3.OperationalError):
                db.execute(f"UPDATE {_TABLE} SET used_at = ? WHERE name = ?", (now, name))
            return data, now - stored_at
    return None


def _put(entry: Entry, data: bytes, db: sqlite3.Connection) -> None:
    now, checksum = entry.stored_at, _checksum(entry.key, entry.stored_at, data)
    row = (entry.key, entry.size, now, entry.is_redirect, now, checksum, data)
    db.execute("BEGIN IMMEDIATE")
    db.execute(f"DELETE FROM {_TABLE} WHERE name = ?", (entry.key,))
    db.execute(f"DELETE FROM {_TABLE} WHERE used_at > ?", (time.time() + _CLOCK_SLACK_SECONDS,))
    others = db.execute(
        "SELECT name, CAST(ifnull(size, 0) AS INTEGER), CAST(ifnull(stored_at, 0) AS REAL), "
        f"is_redirect IS 1 FROM {_TABLE} ORDER BY used_at, rowid"
    )
    evicted = evictions([*(Entry(*facts) for facts in others), entry], now)
    db.executemany(f"DELETE FROM {_TABLE} WHERE name = ?", [(name,) for name in evicted])
    db.execute(f"INSERT INTO {_TABLE} VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    db.execute("COMMIT")


def _checksum(name: str, stored_at: float, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(f"{name} {stored_at!r}".encode()))
