import pytest
from returns.result import Success

from tests.support.programs import listening, program
from tests.support.servers import free_port, json_response, response


@pytest.fixture
def proxy(tmp_path):
    port, config, log = free_port(), tmp_path / "proxy.conf", tmp_path / "proxy.log"
    config.write_text(
        f'Port {port}\nListen 127.0.0.1\nBasicAuth me s3cret\nLogFile "{log}"\nLogLevel Connect\n'
    )
    with listening([program("tinyproxy"), "-d", "-c", config], port):
        yield f"http://me:s3cret@127.0.0.1:{port}", log


def test_the_proxy_is_given_the_checked_address_and_the_site_its_name(proxy, site, make_web):
    site.serve("/", response("Hi"))
    web = make_web({"resolve": lambda *_: Success(("127.0.0.2", "127.0.0.1"))}, proxy=proxy[0])
    assert web.fetch(site.url(host="site.test"), "a").unwrap().text == "Hi"
    assert f"CONNECT 127.0.0.1:{site.port}" in proxy[1].read_text()
    assert "site.test" not in proxy[1].read_text()
    assert "Proxy-Authorization" not in site.requests[0].headers


def test_the_guard_holds_behind_a_proxy(proxy, site, make_web):
    web = make_web(proxy=proxy[0], allow_networks=None)
    assert web.fetch(site.url(host="localhost"), "a").failure().code == "non_public_address"
    assert "CONNECT 1" not in proxy[1].read_text()


def test_https_endpoints_use_the_proxy(proxy, site, make_web):
    web = make_web(
        proxy=proxy[0], tavily_api_key="key", tavily_url=site.serve("/", json_response({}))
    )
    assert web.search("words").unwrap().hits == ()
    assert f"CONNECT 127.0.0.1:{site.port}" in proxy[1].read_text()


def test_a_failing_proxy_is_named_and_never_passed_by(proxy, site, endpoint, make_web):
    endpoint.serve(f"127.0.0.1:{site.port}", b"not HTTP\r\n")
    for url in (
        proxy[0].replace("s3cret", "wrong"),
        f"http://127.0.0.1:{free_port()}",
        endpoint.url(),
    ):
        problem = make_web(proxy=url).fetch(site.url(), "a").failure()
        assert (problem.code, problem.message[:9], "wrong" in problem.message) == (
            "connection_failed",
            "The proxy",
            False,
        )
    assert site.connections == 0


def test_a_proxy_s_missing_login_is_not_worth_a_retry(proxy, site, make_web):
    problem = make_web(proxy=proxy[0].replace("me:s3cret@", "")).fetch(site.url(), "a").failure()
    assert ("password" in problem.message, problem.retryable) == (True, False)
