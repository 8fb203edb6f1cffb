"""A tour of both tools. It runs on a fake web, so it needs no network and no key."""

from webstages import Hit, Settings
from webstages.testing import FakeWeb

GUIDE = "https://example.com/guide"
CHAPTERS = "".join(f"<h2>Chapter {n}</h2><p>Routine advice on kettles.</p>" for n in range(2000))
PAGE = f"""<title>Kettle guide</title><nav><a href=/>Home</a></nav>
<main><h1>Kettles</h1>{CHAPTERS}<h2>Descaling</h2><p>Use citric acid, once a month.</p></main>"""

fake = (
    FakeWeb()
    .page(GUIDE, PAGE)
    .redirect("https://example.com/shop", "https://example.org/")
    .dns("intranet.example.com", "10.0.0.7")
    .search_results([Hit("Kettle guide", GUIDE, "All on kettles."), "https://spam.example/"])
)
fetch, search = fake.web().tools()

print("--- A search, with a filter")
print(search.call({"query": "descale a kettle", "blocked_domains": ["spam.example"]}).text)

print("\n--- A long page, with no model: the passages that match")
print(fetch.call({"url": GUIDE, "prompt": "How do I descale it?"}).text)

print("\n--- What is refused")
for url in ("https://example.com/shop", "https://intranet.example.com/", "example.com"):
    problem = fake.web().fetch(url, "Anything").failure()
    print(f"{problem.code}: {problem.message}")

print("\n--- With a model, and a trace")
web = fake.model("Monthly, with citric acid.").web(Settings(), on_event=print)
print(web.fetch(GUIDE, "How do I descale it?").unwrap().text)
