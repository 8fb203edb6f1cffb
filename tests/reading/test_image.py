"""Mode `image`: pictures as they are, pages of PDFs, and how both reach a model."""

import asyncio
import base64
import gzip
import io
import json
import logging
import random
import struct
import zlib

import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject, TextStringObject
from returns.result import Failure, Success

from tests.support.pdfs import pdf
from tests.support.servers import response
from webstages import Image, KnownUrls, Problem, Settings
from webstages.cli import main
from webstages.handlers.cache.shared import decode
from webstages.pipeline import stage
from webstages.policies.limits import MAX_IMAGE_BYTES, MB
from webstages.stages.effects import Get, InChild
from webstages.stages.reading import image as image_mode
from webstages.testing import FakeWeb, check_fetch_pipeline

URL = "https://example.com/file"
ON = Settings(images=True)
RED_CORNER = zlib.compress(b"1 0 0 rg 0 400 300 400 re f")  # The top left quarter.


def picture(kind="PNG", size=(30, 20), colours="RGB", **options):
    PIL.Image.new(colours, size, "red").save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def scan(width=2, height=2, pixels=bytes(12)):
    """A page's commands, which fill it with one picture."""
    start = f"600 0 0 800 0 0 cm BI /W {width} /H {height} /BPC 8 /CS /RGB ID ".encode()
    return zlib.compress(start + pixels + b" EI", 1)


def edited(data, edit):
    writer = PdfWriter(clone_from=io.BytesIO(data))
    edit(writer)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def look(body, content_type="", fragment="", settings=ON, **options):
    with FakeWeb().page(URL, body, content_type).web(settings, **options) as web:
        return web.fetch(URL + fragment, "What is it?", "image")


def seen(outcome):
    return PIL.Image.open(io.BytesIO(outcome.unwrap().image.data)).convert("RGB")


FORMS = [
    ("PNG", {}),
    ("JPEG", {}),
    ("JPEG", {"progressive": True, "comment": picture("JPEG", (8, 8))}),
    ("GIF", {}),
    ("WEBP", {}),
    ("WEBP", {"lossless": True}),
    ("WEBP", {"xmp": b"<x/>"}),
]


@pytest.mark.parametrize(("kind", "options"), FORMS)
@pytest.mark.parametrize("label", ["", "image/bmp", "text/html", "application/pdf", "text/xml"])
def test_a_picture_comes_as_it_is_whatever_its_label(kind, options, label):
    data = picture(kind, (301, 20), **options)
    answer = look(data, label).unwrap()
    assert (answer.kind, answer.image) == ("image", Image(f"image/{kind.lower()}", data))
    assert "301 by 20 pixels" in answer.text


@pytest.mark.parametrize(("kind", "options"), FORMS)
def test_the_limit_on_pixels(kind, options):
    assert look(picture(kind, (8000, 1), **options)).unwrap().image
    for size in ((8001, 1), (1, 8001)):
        problem = look(picture(kind, size, **options)).failure()
        assert (problem.code, problem.url, "8,000" in problem.message) == ("too_large", URL, True)


def test_a_gzip_file_is_shown_as_what_it_holds():
    assert look(gzip.compress(picture())).unwrap().image.data == picture()
    assert seen(look(gzip.compress(pdf(scan())))).size == (1125, 1500)


def test_the_limit_on_bytes():
    data = picture().ljust(MAX_IMAGE_BYTES, b"\0")
    assert len(look(data).unwrap().image.base64) == 5 * MB
    assert look(data + b"\0").failure().code == "too_large"


@given(st.sampled_from(FORMS), st.integers(0, 40), st.binary(max_size=40))
def test_a_damaged_header_is_a_problem_and_no_exception(form, kept, rest):
    outcome = look(picture(form[0], **form[1])[:kept] + rest)
    codes = ("unsupported_content", "unreadable_content", "too_large")
    assert (
        outcome.unwrap().image if isinstance(outcome, Success) else outcome.failure().code in codes
    )


def test_a_header_with_no_size_is_unreadable():
    empty = picture()[:16] + struct.pack(">2I", 0, 5) + picture()[24:]
    for data in (empty, picture()[:18], b"\xff\xd8\xff\xe0\0\2", b"\xff\xd8" + b"\xff" * 999):
        assert look(data).failure().code == "unreadable_content"


@pytest.mark.parametrize(
    ("body", "label"),
    [
        ("<h1>Log in</h1>", "image/png"),
        ("<svg><text>1</text></svg>", "image/svg+xml"),
        ("GIF89a is a format.", "text/plain"),
        (picture("BMP"), "image/png"),
    ],
)
def test_nothing_else_is_a_picture(body, label):
    assert look(body, label).failure().code == "unsupported_content"


@pytest.mark.parametrize("fragment", ["#page=2", "#PAGE=02", "#zoom=50&page=2", "#page=%202"])
def test_a_page_of_a_pdf_is_drawn(fragment):
    outcome = look(pdf("One", RED_CORNER), fragment=fragment)
    page = seen(outcome)
    assert (page.size, outcome.unwrap().notes) == ((1125, 1500), ())
    assert (page.getpixel((9, 9)), page.getpixel((1100, 9))) == ((255, 0, 0), (255, 255, 255))
    assert "Page 2 of 2" in outcome.unwrap().text


def test_the_first_page_is_the_default_and_a_missing_one_is_refused():
    data = pdf("One", RED_CORNER)
    first, guessed = look(data), look(data, fragment="#intro").unwrap()
    assert seen(first).getextrema()[0] == (0, 255)
    assert (guessed.image, len(guessed.notes)) == (first.unwrap().image, 1)
    for fragment in ("#page=0", "#page=3"):
        problem = look(data, fragment=fragment).failure()
        assert (problem.code, "#page=2" in problem.message) == ("invalid_argument", True)


@pytest.mark.parametrize(
    ("box", "turn", "size"),
    [
        ((600, 800), 90, (1500, 1125)),
        ((10**7, 10**7), 0, (1500, 1500)),
        ((10**6, 1), 0, (1500, 1)),
        ((3, 1), 0, (1500, 500)),
    ],
)
def test_a_page_of_any_size_has_1500_pixels_on_its_long_side(box, turn, size):
    def resize(writer):
        writer.pages[0].rotate(turn).mediabox.upper_right = box

    assert seen(look(edited(pdf("One"), resize))).size == size


@pytest.mark.parametrize("needs_appearances", [True, False])
def test_a_form_s_fields_are_drawn(needs_appearances):
    def fill(writer):
        names = {"/Subtype": "/Widget", "/FT": "/Tx"}
        texts = {"/T": "sum", "/V": "888888", "/DA": "/Helv 40 Tf 0 g"}
        field = DictionaryObject({NameObject(key): NameObject(names[key]) for key in names})
        field.update({NameObject(key): TextStringObject(texts[key]) for key in texts})
        field[NameObject("/Rect")] = ArrayObject(map(NumberObject, (100, 100, 400, 160)))
        fields = ArrayObject([writer._add_object(field)])
        writer.pages[0][NameObject("/Annots")] = fields
        writer.root_object[NameObject("/AcroForm")] = DictionaryObject(
            {NameObject("/Fields"): fields}
        )
        writer.set_need_appearances_writer(needs_appearances)

    page = seen(look(edited(pdf("Sum"), fill)))
    assert page.crop((200, 1210, 740, 1300)).getextrema()[0] == (0, 255)


def test_a_noisy_page_loses_shades_and_says_so(monkeypatch):
    monkeypatch.setattr(image_mode, "MAX_IMAGE_BYTES", 2 * MB + MB // 2)
    outcome = look(pdf(scan(1125, 1500, random.Random(0).randbytes(1125 * 1500 * 3))))
    assert (seen(outcome).size, len(outcome.unwrap().notes)) == ((1125, 1500), 1)


def test_a_page_that_takes_too_long_to_draw_is_stopped(monkeypatch):
    monkeypatch.setattr(image_mode, "_CPU_SECONDS", 1)
    commands = zlib.compress(b"0 0 m 600 800 l 0 800 l 600 0 l B*\n" * 20_000)
    problem = look(pdf("One", commands), fragment="#page=2").failure()
    assert (problem.code, problem.url) == ("too_large", URL)


def test_a_pdf_that_cannot_be_opened_keeps_its_refusal():
    for data in (pdf("One", password="x"), pdf("One")[:300]):
        assert look(data).failure().code == "unreadable_content"


def told(outcome):
    is_answer = isinstance(outcome, Success)
    return " ".join(outcome.unwrap().notes) if is_answer else outcome.failure().message


@pytest.mark.parametrize(
    ("body", "page"),
    [(picture(), ""), (pdf(scan()), "#page=1"), (pdf("One", scan()), "#page=2")],
    ids=["picture", "scan", "scanned page"],
)
def test_what_cannot_be_read_names_the_call_or_the_setting(body, page):
    fake = FakeWeb().page(URL, body, "")
    web = fake.web(ON)
    advice = told(web.fetch(URL, "a"))
    assert 'mode="image"' in advice
    assert page in advice
    shown = web.fetch(URL + page, "a", "image").unwrap()
    assert (shown.kind, shown.notes) == ("image", ())
    assert "image" not in web.tools()[0].text_only.call({"url": URL, "prompt": "a"}).text.replace(
        "image/png", ""
    )
    for mode in ("auto", "image"):
        advice = told(fake.web().fetch(URL, "a", mode))
        assert "setting images" in advice
        assert 'mode="image"' not in advice
    advice = told(fake.model("Short.").web(ON).fetch(URL, "a"))
    assert "allow_verbatim" in advice
    assert 'mode="image"' not in advice


def test_a_stage_s_own_kind_of_failure_is_left_alone():
    refuse = stage("mine", lambda url: Failure("No."))
    outcome = look(picture(), fetch_pipeline=lambda d: d.insert_after("credentials", refuse))
    assert outcome == Failure("No.")


def test_the_gate_holds_before_anything_is_drawn():
    children = []

    def child(effect):
        children.append(effect.function)
        return Success({"pages": [[]]} if len(children) == 1 else {"pages": 0})

    outcome = look(pdf(scan()), summarize=str, handlers={InChild: child})
    assert (outcome.failure().code, len(children)) == ("mode_not_allowed", 1)
    assert look(picture(), summarize=str).failure().code == "mode_not_allowed"
    for opening in ({"docs_hosts": ["example.com"]}, {"allow_verbatim": True}):
        assert look(picture(), settings=Settings(images=True, **opening), summarize=str).unwrap()


def test_every_rule_of_the_pipeline_holds():
    fake = FakeWeb().page(URL, pdf("Secret", RED_CORNER), "")
    fake.redirect("https://example.com/old", URL).redirect("https://example.org/", URL)
    fake.page("https://example.com/stub", f'<meta http-equiv=refresh content="0; url={URL}">')
    fake.page("https://example.com/robots.txt", "User-agent: *\nDisallow: /file", "text/plain")

    def code(url="https://example.com/old", edit=None, **values):
        web = fake.web(Settings(images=True, **values), fetch_pipeline=edit)
        return web.fetch(url, "a", "image").failure().code

    def no_secrets(page):
        is_secret = "Secret" in page.document.markdown
        return Failure(Problem("secret", "No.")) if is_secret else Success(page)

    for path in ("old", "stub"):
        answer = fake.web(ON).fetch(f"https://example.com/{path}#page=2", "a", "image").unwrap()
        assert (answer.url, "Page 2" in answer.text) == (URL, True)
    assert code("https://example.org/") == "redirect_elsewhere"
    assert code(robots=True) == code(block_hosts=["example.com"]) == "blocked_by_policy"
    assert code(edit=lambda d: d.insert_after("convert", stage("mine", no_secrets))) == "secret"
    assert code(edit=lambda d: d.without("convert.pdf")) == "unsupported_content"
    tool = fake.web(ON).tools(known_urls=(known := KnownUrls()))[0]
    call = {"url": f"{URL}#page=2", "prompt": "a", "mode": "image"}
    assert tool.call(call).is_error
    assert tool.text_only.call({**call, "mode": "page"}).is_error
    known.add(URL)
    assert tool.call(call).image


@pytest.mark.slow
def test_a_pipeline_with_the_mode_keeps_the_guarantees():
    check_fetch_pipeline(lambda default: default, ON, examples=3)


def test_the_pages_of_a_scan_take_one_download_and_no_other_mode_keeps_the_file():
    fake = FakeWeb().page(URL, pdf(scan(), RED_CORNER), "")
    web = fake.web(ON)
    answers = [web.fetch(f"{URL}#page={n}", "a", "image").unwrap() for n in (1, 2)]
    assert ([answer.cached for answer in answers], len(fake.recorded(Get))) == ([False, True], 1)
    assert answers[0].image != answers[1].image
    assert web.fetch(URL, "a").failure().code == "unreadable_content"
    assert fake.page(URL, pdf("One"), "").web(ON).load(URL).unwrap().file == b""


@pytest.mark.parametrize("is_shared", [False, True])
def test_files_count_towards_the_cache_s_size(is_shared, tmp_path):
    fake, data = FakeWeb(), picture().ljust(3 * MB, b"\0")
    for name in "abc":
        fake.page(URL + name, data, "")
    cache_url = f"sqlite:///{tmp_path}/cache.db" if is_shared else None
    with fake.web(Settings(images=True, cache_url=cache_url)) as web:
        answers = [web.fetch(URL + name, "a", "image").unwrap() for name in "abcca"]
    assert [answer.cached for answer in answers] == [False, False, False, True, False]
    assert answers[3].image.data == data


@pytest.mark.parametrize("file", ["?", 7, None])
def test_an_entry_with_a_damaged_file_is_a_miss(file):
    entry = {"version": 1, "kind": "page", "url": URL, "markdown": "", "title": ""}
    entry |= {"notes": [], "anchors": {}}
    assert decode(json.dumps(entry).encode()).file == b""
    assert decode(json.dumps(entry | {"file": file}).encode()) is None


def test_the_bytes_are_in_no_text_repr_log_or_trace(caplog):
    data, events = picture("JPEG", comment=b"MARKER" * 9), []
    caplog.set_level(logging.DEBUG)
    fake = FakeWeb().page(URL, data, "")
    web = fake.web(Settings(images=True, audit_log=True), on_event=events.append)
    result = web.tools()[0].call({"url": URL, "prompt": "a", "mode": "image"})
    answer = asyncio.run(web.afetch(URL, "a", "image"))
    assert result.image.data == data
    assert "Kind: image" in result.text
    shown = f"{result!r} {answer!r} {events!r} {fake.effects!r} {caplog.text}"
    assert "MARKER" not in shown
    assert result.image.base64[:20] not in shown


def test_the_tool_offers_the_mode_and_shows_addresses_only_with_the_setting():
    fake = FakeWeb().page(URL, '<p>Sales rose. <img src="/chart.png" alt="Sales by year"></p>')
    on, off = fake.web(ON).tools()[0], fake.web().tools()[0]
    assert (on.text_only.input_schema, off.text_only) == (off.input_schema, None)
    for tool, expected in ((on, True), (on.text_only, False), (off, False)):
        assert ("image" in tool.input_schema["properties"]["mode"]["enum"]) == expected
        assert ("chart.png" in tool.call({"url": URL, "prompt": "a"}).text) == expected
    longest = fake.model("a").web(Settings(images=True, browser="auto")).tools()[0].description
    assert '"image"' in longest
    assert len(longest) < 1024


def test_the_command_writes_the_picture_to_a_file(site, tmp_path, capsys, monkeypatch):
    url, file = site.serve("/a", response(picture(), content_type="image/png")), tmp_path / "a.png"

    def run(*options):
        return main(["fetch", url, *map(str, options)]), *capsys.readouterr()

    status, _, err = run("--mode", "image", "--output", file)
    assert (status, "setting images" in err, file.exists()) == (1, True, False)
    monkeypatch.setenv("WEBSTAGES_IMAGES", "on")
    assert "--mode image" in run()[2]
    assert "--output" in run("--mode", "image")[2]
    assert run("--output", file)[0] == run("--mode", "image", "--output", tmp_path)[0] == 2
    status, out, _ = run("--mode", "image", "--output", file, "--json")
    assert (status, json.loads(out)["image"]) == (0, {"media_type": "image/png"})
    assert file.read_bytes() == picture()


CALL = {"url": URL, "prompt": "a", "mode": "image"}


def mcp(web):
    client = pytest.importorskip("mcp").Client
    from webstages.mcp_server import mcp_server

    async def call():
        async with client(mcp_server(web.tools())) as session:
            return await session.call_tool("WebFetch", CALL)

    text, image = asyncio.run(call()).content
    return text.text, image.mime_type, image.data


def anthropic(web):
    types = pytest.importorskip("anthropic.types")
    from webstages.adapters.anthropic import respond

    block = respond(web, {"id": "1", "name": "WebFetch", "input": CALL})
    text, image = block["content"]
    source = adapter_of(types.ImageBlockParam).validate_python(image)["source"]
    return text["text"], source["media_type"], source["data"]


def adapter_of(kind):
    return pytest.importorskip("pydantic").TypeAdapter(kind)


def from_responses(output):
    text, image = output
    assert (text["type"], image["type"]) == ("input_text", "input_image")
    return text["text"], *image["image_url"].removeprefix("data:").split(";base64,")


def openai_responses(web):
    types = pytest.importorskip("openai.types.responses.response_input_item_param")
    from webstages.adapters.openai import respond, response_tools

    assert "image" in response_tools(web)[0]["parameters"]["properties"]["mode"]["enum"]
    item = respond(web, {"call_id": "1", "name": "WebFetch", "arguments": json.dumps(CALL)})
    return from_responses(adapter_of(types.FunctionCallOutput).validate_python(item)["output"])


def openai_agents(web):
    agents = pytest.importorskip("agents")
    from agents.testing import ScriptedModel, assistant_message, function_call

    from webstages.adapters.openai_agents import tools

    turns = [[function_call("WebFetch", CALL, call_id="1")], [assistant_message("done")]]
    agent = agents.Agent("agent", model=ScriptedModel(turns), tools=tools(web))
    return from_responses(asyncio.run(agents.Runner.run(agent, "go")).to_input_list()[-2]["output"])


def langchain(web):
    pytest.importorskip("langchain_core")
    from webstages.adapters.langchain import tools

    call = {"type": "tool_call", "id": "1", "name": "WebFetch", "args": CALL}
    text, image = tools(web)[0].invoke(call).content_blocks
    assert image["type"] == "image"
    return text["text"], image["mime_type"], image["base64"]


def pydantic_ai(web):
    agent = pytest.importorskip("pydantic_ai").Agent
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from webstages.adapters.pydantic_ai import tools

    turns, parts = iter([ToolCallPart("WebFetch", CALL, "1"), TextPart("done")]), []

    def model(messages, info):
        parts.append(messages[-1].parts[-1])
        return ModelResponse([next(turns)])

    asyncio.run(agent(FunctionModel(model), tools=tools(web)).run("go"))
    (image,) = parts[-1].files
    return parts[-1].model_response_str(), image.media_type, image.base64


def llama_index(web):
    pytest.importorskip("llama_index.core")
    from llama_index.core.agent.workflow import FunctionAgent
    from llama_index.core.base.llms.types import ChatMessage, ToolCallBlock
    from llama_index.core.llms.mock import MockFunctionCallingLLM

    from webstages.adapters.llama_index import tools

    call = ToolCallBlock(tool_call_id="1", tool_name="WebFetch", tool_kwargs=CALL)
    turns = [ChatMessage("done", role="assistant"), ChatMessage(role="assistant", blocks=[call])]
    last = []

    def generate(messages, **options):
        last[:] = messages[-1].blocks
        return turns.pop()

    async def run():
        llm = MockFunctionCallingLLM(response_generator=generate, is_chat_model=True)
        await FunctionAgent(tools=tools(web), llm=llm).run("go")

    asyncio.run(run())
    text, image = last
    return text.text, image.image_mimetype, image.resolve_image(as_base64=True).read()


@pytest.mark.parametrize(
    "receive",
    [mcp, anthropic, openai_responses, openai_agents, langchain, pydantic_ai, llama_index],
)
def test_the_picture_reaches_the_model_in_each_framework_s_own_type(receive):
    data = picture("WEBP")
    text, media_type, encoded = receive(FakeWeb().page(URL, data, "").web(ON))
    assert (media_type, base64.b64decode(encoded)) == ("image/webp", data)
    assert "Kind: image" in text
    assert base64.b64encode(data).decode() not in text


def test_chat_completions_do_not_offer_the_mode():
    from webstages.adapters.openai import respond, tools

    web = (fake := FakeWeb().page(URL, picture(), "")).web(ON)
    assert tools(web)[0] == tools(web.tools())[0] == tools(fake.web())[0]
    message = respond(web, {"id": "1", "function": {"name": "WebFetch", "arguments": CALL}})
    assert ("invalid_argument" in message["content"], fake.effects) == (True, [])


def test_smolagents_does_not_offer_the_mode():
    pytest.importorskip("smolagents")
    from webstages.adapters.smolagents import tools

    tool = tools(FakeWeb().page(URL, picture(), "").web(ON))[0]
    assert "image" not in tool.inputs["mode"]["enum"]
    assert "invalid_argument" in tool(**CALL)


def test_a_fresh_fetch_in_another_mode_retires_the_cached_picture():
    fake = FakeWeb().page(URL, picture(), "image/png")
    with fake.web(ON) as web:
        assert seen(web.fetch(URL, "What is it?", "image")).size == (30, 20)
        fake.page(URL, picture(size=(8, 8)), "image/png")
        web.fetch(URL, "What is it?", fresh=True)
        assert seen(web.fetch(URL, "What is it?", "image")).size == (8, 8)
