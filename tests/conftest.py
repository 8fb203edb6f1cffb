import asyncio
import os

import loopback_only
import pytest
import trustme
from hypothesis import HealthCheck, settings

from tests.support.servers import Server
from webstages import Settings, Web

_ANY_SPEED = {"deadline": None, "suppress_health_check": list(HealthCheck), "database": None}
settings.register_profile("ci", max_examples=100, derandomize=True, **_ANY_SPEED)
settings.register_profile("deep", max_examples=10_000, derandomize=False, **_ANY_SPEED)
settings.load_profile("ci")
loopback_only.install()

# Tests must not depend on whoever runs them, nor send a real key to a stand-in.
REAL_MODEL = {name: value for name, value in os.environ.items() if name.startswith("WEBSTAGES_LLM")}
for _name in list(os.environ):
    if _name.startswith("WEBSTAGES_") or _name.upper().endswith(("_API_KEY", "_PROXY")):
        del os.environ[_name]
os.environ["PYTHONPATH"] = loopback_only.SITE_FOLDER
os.environ["OPENAI_AGENTS_DISABLE_TRACING"] = "1"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and not any(map(item.get_closest_marker, ("real_model", "namespace"))):
        lacks_part = "../shared" not in str(report.longrepr)
        if os.environ.get("CI") or (lacks_part and os.environ.get("REQUIRE_ALL_PARTS")):
            report.outcome, report.longrepr = "failed", f"This may not skip: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def stays_on_loopback():
    yield
    attempts, loopback_only.refused[:] = list(loopback_only.refused), []
    assert not attempts, f"The test tried to leave loopback: {attempts}"


@pytest.fixture
def real_model_settings():
    if "WEBSTAGES_LLM_URL" not in REAL_MODEL:
        pytest.skip("WEBSTAGES_LLM_URL does not name a model server on loopback")
    return Settings.from_env(REAL_MODEL)


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    ca = trustme.CA()
    ca.path = str(tmp_path_factory.mktemp("authority") / "ca.pem")
    ca.cert_pem.write_to_path(ca.path)
    return ca


@pytest.fixture
def site(authority, monkeypatch):
    """A TLS server that this process and its children trust and may reach."""
    monkeypatch.setenv("SSL_CERT_FILE", authority.path)
    monkeypatch.setenv("WEBSTAGES_ALLOW_NETWORKS", "127.0.0.0/8,::1")
    with Server(authority.issue_cert("127.0.0.1", "localhost", "site.test")) as server:
        yield server


@pytest.fixture
def endpoint():
    """A plain HTTP stand-in for a search provider or a model server."""
    with Server() as server:
        yield server


@pytest.fixture
def make_web():
    made = []

    def make(options=None, **values):
        made.append(
            Web(Settings(**{"allow_networks": "127.0.0.0/8,::1", **values}), **options or {})
        )
        return made[-1]

    yield make
    for web in made:
        web.close()


@pytest.fixture(params=["sync", "async"])
def fetch(request):
    """`fetch(web, url)` under each driver."""

    def fetch(web, url, prompt="a", *given, **options):
        if request.param == "sync":
            return web.fetch(url, prompt, *given, **options)
        return asyncio.run(web.afetch(url, prompt, *given, **options))

    return fetch


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects.
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("browser"):
            item.add_marker(pytest.mark.slow)
