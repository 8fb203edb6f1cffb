import pickle
from types import SimpleNamespace

import pytest
from attrs import evolve, fields_dict
from attrs.exceptions import FrozenInstanceError

from tests.support.shared import ROOT, shared
from webstages import Settings, Web
from webstages.stages import fetch_pipeline, robots, search_pipeline

SECRETS = {
    **{f"{name}_api_key": "s3cret" for name in ("tavily", "serper", "brave", "llm")},
    "proxy": "http://me:s3cret@proxy.test",
    "cache_url": "redis://:s3cret@cache.test",
}


def test_defaults():
    settings = Settings()
    assert (settings.provider, settings.max_results, settings.converter) == ("auto", 5, "fast")
    assert (settings.timeout, settings.llm_timeout, settings.allow_networks) == (30, 60, ())
    with pytest.raises(FrozenInstanceError):
        settings.timeout = 1


def test_the_default_docs_hosts():
    assert Settings().docs_hosts == tuple(shared("docs-hosts.txt").read_text().split())


def test_from_env_takes_values_as_people_type_them(monkeypatch):
    typed = {
        "WEBSTAGES_PROVIDER": " Serper ",
        "WEBSTAGES_MAX_RESULTS": " 10\r\n",
        "WEBSTAGES_TIMEOUT": "",
        "WEBSTAGES_ROBOTS": "YES",
        "WEBSTAGES_DOCS_HOSTS": "A.com, *.b.com,not a host,",
        "WEBSTAGES_ALLOW_NETWORKS": "10.0.0.0/8 , ::1",
        "WEBSTAGES_TAVILY_API_KEY": " ",
        "TAVILY_API_KEY": " key\n",
    }
    for name, value in typed.items():
        monkeypatch.setenv(name, value)
    assert Web().settings == Settings(
        provider="serper",
        max_results=10,
        robots=True,
        docs_hosts=["a.com", "*.b.com"],
        allow_networks=["10.0.0.0/8", "::1/128"],
        tavily_api_key="key",
    )


def test_from_mapping_takes_camel_and_snake_case():
    stored = {
        "serperApiKey": "key",
        "maxResults": "1",
        "llm_timeout": 2,
        "enabled": True,
        "provider": None,
    }
    assert Settings.from_mapping(stored) == Settings(
        serper_api_key="key", max_results=1, llm_timeout=2
    )
    assert {Settings.from_mapping({"docsHosts": v}).docs_hosts for v in ("a.com", None, [])} == {()}


@pytest.mark.parametrize(
    ("name", "value", "accepted"),
    [
        *[("max_results", value, "1 to 10") for value in (0, 11, 1.5, True, "many", 10**400)],
        *[("timeout", value, "above 0") for value in (0, "nan", "inf")],
        ("page_chars", 100_001, "1 to 100000"),
        ("llm_input_chars", 100_001, "1 to 100000"),
        ("provider", "bing", "auto, tavily"),
        ("robots", "maybe", "true or false"),
        ("allow_networks", "10.0.0.1/8", "CIDR"),
        ("block_hosts", ["https://a.com"], "host names"),
        ("user_agent", "a\r\nCookie: b", "one line"),
        ("tavily_api_key", "s3cret\nmore", "one line"),
        ("tavily_url", "https://me:s3cret@a.com", "without a user name"),
        ("proxy", "socks5://me:s3cret@a.com", "http://"),
        ("cache_url", "s3cret", "redis://"),
        ("llm_model", "gpt", "llm_url"),
    ],
)
def test_a_bad_value_names_the_setting_and_its_range(name, value, accepted):
    with pytest.raises(ValueError, match=f"{name}.*{accepted}") as caught:
        Settings(**{name: value})
    assert "s3cret" not in str(caught.value)


def test_secrets_are_write_only_and_survive_copying():
    settings = Settings(**SECRETS)
    assert "s3cret" not in f"{settings!r} {settings.describe()} {settings.cache_scope}"
    assert pickle.loads(pickle.dumps(evolve(settings))) == settings


def test_the_manual_lists_every_setting():
    manual = (ROOT / "docs/tools.md").read_text()
    assert [name for name in fields_dict(Settings) if f"`{name}`" not in manual] == []


def test_an_unknown_variable_warns_with_the_nearest_name():
    with pytest.warns(
        UserWarning, match="'WEBSTAGES_BLOCKHOST' is no setting.*WEBSTAGES_BLOCK_HOSTS"
    ):
        assert Settings.from_env({"WEBSTAGES_BLOCKHOST": "a.com"}) == Settings()


@pytest.mark.parametrize(
    ("key", "meant"),
    [
        ("allowedHosts", "allow_hosts"),
        ("blocked-hosts", "block_hosts"),
        ("maxResult", "max_results"),
    ],
)
def test_a_near_miss_in_stored_settings_warns(key, meant):
    with pytest.warns(UserWarning, match=f"Did you mean {meant}"):
        Settings.from_mapping({key: "a"})


@pytest.mark.filterwarnings("error")
def test_the_hosts_own_keys_and_the_servers_token_give_no_warning():
    stored = {"theme": "dark", "enabled": True, "accountId": 1, "model": "a", 1: 2}
    assert Settings.from_mapping(stored) == Settings.from_env({"WEBSTAGES_MCP_TOKEN": "a"})


def test_an_options_object_of_ones_own_gets_defaults_for_what_it_lacks(fake_web):
    own = SimpleNamespace(cache_scope="mine", link_urls=False, max_results=1)
    assert robots(own).name == "robots"
    fake_web.page("https://example.com/", "<p>See <a href=/a>this</a>")
    web = fake_web.web(fetch_pipeline=fetch_pipeline(own), search_pipeline=search_pipeline(own))
    assert web.fetch("https://example.com/", "a").unwrap().text == "See this"
    with pytest.raises(TypeError, match="Expected Settings, not str"):
        search_pipeline("tavily")
