"""Fetches, clock jumps and changing DNS answers, against a model written from the spec alone."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule
from returns.result import Success

from webstages.testing import FakeWeb

HOSTS = ["example.com", "www.example.com", "example.org"]
URLS = st.sampled_from([(host, path) for host in HOSTS for path in "ab"])
ANSWERS = {"public": ["8.8.8.8"], "mixed": ["8.8.8.8", "10.0.0.1"], "none": []}


def text(url):
    return "https://{}/{}".format(*url)


class Fetching(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.fake, self.now, self.cache, self.site = FakeWeb(), 0, {}, {}
        self.web, self.dns = self.fake.web(), {}
        for host in HOSTS:
            self.change_dns(host, "public")
            self.publish((host, "a"), 0)
            self.move((host, "b"), (host, "a"))

    @rule(url=URLS, version=st.integers(0, 9))
    def publish(self, url, version):
        self.site[url] = f"version {version}"
        self.fake.page(text(url), self.site[url])

    @rule(url=URLS, to=URLS)
    def move(self, url, to):
        self.site[url] = to
        self.fake.redirect(text(url), text(to))

    @rule(url=URLS)
    def remove(self, url):
        self.site[url] = None
        self.fake.page(text(url), status=404)

    @rule(host=st.sampled_from(HOSTS), answer=st.sampled_from(list(ANSWERS)))
    def change_dns(self, host, answer):
        self.dns[host] = answer
        self.fake.dns(host, *ANSWERS[answer])

    @rule(seconds=st.sampled_from([1, 450, 899, 900]))
    def wait(self, seconds):
        self.now += seconds
        self.fake.clock.advance(seconds)

    @rule(urls=st.lists(URLS, min_size=1, max_size=4), fresh=st.sampled_from([False, False, True]))
    def fetch(self, urls, fresh):
        for url in urls:
            self.fake.effects.clear()
            outcome = self.web.fetch(text(url), "a", fresh=fresh)
            found = (
                outcome.unwrap().text if isinstance(outcome, Success) else outcome.failure().code
            )
            requests, redirected = [], []
            expected = self.expect(url, fresh, requests, redirected)
            if not expected.startswith("version"):
                self.cache = {
                    key: held for key, held in self.cache.items() if key not in redirected
                }
            assert (found, self.fake.requested) == (expected, requests)

    def expect(self, url, fresh, requests, redirected):
        reply, stored_at = self.cache.get(url, (None, -900))
        if fresh or self.now - stored_at >= 900:
            self.cache.pop(url, None)
            if self.dns[url[0]] != "public":
                return "dns_failure" if self.dns[url[0]] == "none" else "non_public_address"
            requests.append(text(url))
            if (reply := self.site[url]) is None:
                requests.append(text(url))  # Once more, without Markdown.
                return "http_status"
            self.cache[url] = reply, self.now
        if isinstance(reply, str):
            return reply
        redirected.append(url)
        if reply[0].removeprefix("www.") != url[0].removeprefix("www."):
            return "redirect_elsewhere"
        return (
            "too_many_redirects"
            if len(redirected) > 3
            else self.expect(reply, fresh, requests, redirected)
        )


TestFetching = Fetching.TestCase
TestFetching.settings = settings(max_examples=settings().max_examples // 2, stateful_step_count=30)
