import asyncio
import logging

from attrs import evolve
from returns.result import Failure, Success

from webstages import Document, Problem, Settings
from webstages.pipeline import stage
from webstages.stages.effects import Summarize
from webstages.testing import FakeWeb

U = "https://example.com/"
LONG = "<nav><a href=/m>Menu</a></nav><main>" + "<p>Tea is a drink made of leaves.</p>" * 5000


def test_it_gives_the_whole_page_with_no_model_and_shares_the_cache(caplog):
    fake = FakeWeb().redirect(U, "/a").page(f"{U}a", LONG).model("A summary.")
    web = fake.web(Settings(audit_log=True))
    with caplog.at_level(logging.INFO, "webstages.audit"):
        page = web.load(U).unwrap()
    assert (str(page.url), page.cached, page.age) == (f"{U}a", False, 0)
    assert page.document.markdown.count("Tea") == 5000
    assert (fake.recorded(Summarize), len(caplog.records)) == ([], 1)
    assert asyncio.run(web.aload(U)).unwrap().cached
    assert web.fetch(U, "tea").unwrap().cached
    assert not web.load(U, fresh=True).unwrap().cached


def test_whole_page_keeps_menus():
    web = FakeWeb().page(U, LONG[:2000]).web()
    assert "Menu" not in web.load(U).unwrap().document.markdown
    assert "Menu" in web.load(U, whole_page=True).unwrap().document.markdown


def test_every_stage_before_the_reading_applies():
    def refuse(request):
        return Failure(Problem("mine", "No.")) if "no" in request.url else Success(request)

    def redact(loaded):
        return Success(evolve(loaded, page=evolve(loaded.page, document=Document("***"))))

    def edit(default):
        default = default.insert_before("redirects", stage("refuse", refuse))
        return default.insert_before("truncate", stage("redact", redact))

    web = (
        FakeWeb().page(U, "<p>Tea").web(Settings(block_hosts=["example.org"]), fetch_pipeline=edit)
    )
    assert web.load(U).unwrap().document.markdown == "***"
    urls = (f"{U}no", "https://example.org/", "https://10.0.0.1/", 5 * "x")
    codes = [web.load(url).failure().code for url in urls]
    assert codes == ["mine", "blocked_by_policy", "non_public_address", "invalid_url"]
