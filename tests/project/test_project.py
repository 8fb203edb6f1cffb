import socket
import subprocess
import sys

import loopback_only
import pytest

import webstages
from tests.support.programs import run_python


def test_the_suite_and_its_children_refuse_to_leave_loopback():
    # Only the audit events are raised, so nothing is looked up or dialled even if this fails.
    for event in (
        ("socket.getaddrinfo", "example.com"),
        ("socket.connect", socket.socket, ("10.0.0.1", 443)),
    ):
        with pytest.raises(loopback_only.LeftLoopback):
            sys.audit(*event)
    loopback_only.refused.clear()
    child = subprocess.run(
        [sys.executable, "-c", "import sys; sys.audit('socket.getaddrinfo', 'a.com')"],
        capture_output=True,
    )
    assert b"LeftLoopback" in child.stderr


def test_importing_loads_no_heavy_library():
    loaded = set(run_python("import sys, webstages; webstages.Web(); print(*sys.modules)").split())
    heavy = "anydoc asyncio bs4 chardet feedparser html5lib hypothesis mcp pypdfium2 redis rich ssl turbohtml urllib3"
    assert loaded & set(heavy.split()) == set()


def test_every_public_name_loads():
    assert set(webstages.__all__) <= set(dir(webstages))
    assert all(getattr(webstages, name) for name in webstages.__all__)
    assert not hasattr(webstages, "Wed")
