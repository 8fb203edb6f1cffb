from webstages.handlers import MemoryCache

URL = "https://example.com/"


def test_age_counts_from_the_download(fake_web, fetch):
    fake_web.page(URL, status=301, headers={"location": "/b"}).page(f"{URL}b", "text")
    web, ages = fake_web.web(), []
    for fresh in (False, False, False, True, False):
        ages.append(fetch(web, URL, fresh=fresh).unwrap().age)
        fake_web.clock.sleep(60)
    assert ages == [0, 60, 120, 0, 60]


def test_a_summary_has_its_pages_age(fake_web):
    web = fake_web.page(URL, "text").web(summarize=lambda _: "Short.")
    web.fetch(URL, "a")
    fake_web.clock.sleep(5)
    assert web.fetch(URL, "a").unwrap().age == 5


def test_a_hosts_own_cache_need_not_tell(fake_web):
    class Held(dict):
        recall, store, forget, close = dict.get, dict.__setitem__, dict.pop, dict.clear

    web = fake_web.page(URL, "text").web(cache=Held())
    answers = [web.fetch(URL, "a").unwrap() for _ in range(2)]
    assert [(answer.cached, answer.age) for answer in answers] == [(False, 0), (True, None)]


def test_answers_that_differ_only_in_age_are_equal(fake_web):
    web = fake_web.page(URL, "text").web(cache=MemoryCache(fake_web.clock))
    _, first = web.fetch(URL, "a"), web.fetch(URL, "a")
    fake_web.clock.sleep(5)
    assert web.fetch(URL, "a") == first
