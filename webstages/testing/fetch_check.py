"""Run generated webs through a fetch pipeline, and judge its effects and its answers."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from attrs import evolve
from hypothesis import strategies as st

from webstages.pipeline import Effect, Pipeline, Program, intercept, wrapper
from webstages.pipeline.interception import Reentry
from webstages.pipelines import Edit, edited
from webstages.policies import Steps, parse_host
from webstages.policies.limits import MAX_REDIRECTS
from webstages.settings import Settings
from webstages.stages import fetch_pipeline
from webstages.stages.fetch.cache import RENDER
from webstages.stages.fetch.variants import Fetch
from webstages.stages.values import Answer, FetchRequest, Mode
from webstages.testing import strategies
from webstages.testing.fetch_guarantees import broken_by_answer, broken_by_requests
from webstages.testing.running import Reach, hold, settings_of
from webstages.testing.scenarios import PASSWORD, SmallWeb

_ADVICE = "If its rules admit only some hosts, name those in hosts="


def check_fetch_pipeline(
    pipeline: Edit[Fetch] | Fetch,
    settings: Settings | None = None,
    *,
    examples: int = 100,
    hosts: Iterable[str] = (),
    bodies: Iterable[tuple[str, bytes]] = (),
    **web_options: Any,
) -> None:
    """Raise `GuaranteeBroken`, with a small example, if the pipeline breaks a guarantee.

    `pipeline` is what `Web` takes. Cases are made for your `hosts` too, and for `bodies`, each a
    content type and bytes for a format of yours. `web_options`, such as `handlers`, go to `Web`.
    """
    given = settings or settings_of(pipeline)
    # The fake web brings its own model and cache, and has no browser.
    held = evolve(given, cache_url=None, llm_url=None, llm_model=None, browser="off")
    built = pipeline if isinstance(pipeline, Pipeline) else edited(pipeline, fetch_pipeline(given))
    built = built.without(RENDER) if RENDER in built else built
    asides: list[Effect[Any]] = []
    watched: Fetch = Pipeline(wrapper("check.watch", partial(_noting_asides, asides), built))
    reach = Reach(web_options.pop("around_stage", None))

    def broken_by(case: SmallWeb) -> str | None:
        fake = case.build()
        options = {"fetch_pipeline": lambda _: watched, "around_stage": reach, **web_options}
        with fake.web(held, **options) as web:
            for _ in range(2):  # The second time, the cache is in play.
                fake.effects.clear()
                asides.clear()
                outcome = web.fetch(
                    case.url,
                    "words",
                    case.mode,
                    max_chars=case.max_chars,
                    whole_page=case.whole_page,
                )
                broken = [
                    *broken_by_requests(case, fake, held, asides),
                    *broken_by_answer(case, fake, held, outcome),
                ]
                if broken:
                    return broken[0]
        return None

    own = [_host(host) for host in ([hosts] if isinstance(hosts, str) else hosts)]
    aimed = [case for host in ("example.com", *own) for case in _aimed(host)]
    aimed += [
        SmallWeb(f"https://{(*own, 'example.com')[0]}/", has_model=has_model, body=body)
        for body in bodies
        for has_model in (False, True)
    ]
    generated = strategies.small_webs(st.sampled_from(own) | strategies.hosts() if own else None)
    hold(broken_by, generated, aimed, examples)
    reach.require(built, _ADVICE)


def _host(text: str) -> str:
    host = parse_host(text)
    if host is None:
        raise ValueError("hosts takes host names, with no scheme, path, port or wildcard.")
    return host


def _aimed(host: str) -> Iterator[SmallWeb]:
    url, login, twin = f"https://{host}/", f"https://user:{PASSWORD}@{host}/", f"www.{host}"
    for has_model in (False, True):
        yield from (SmallWeb(url, has_model=has_model, mode=mode) for mode in map(str, Mode))
    yield SmallWeb(login)
    yield SmallWeb("https://127.0.0.1/")
    yield SmallWeb(url, dns=((host, ("10.0.0.1",)),))
    yield SmallWeb(url, dns=((host, ("93.184.216.34", "169.254.169.254")),))
    yield SmallWeb(url, (f"https://{twin}/",), dns=((twin, ("::1",)),))
    for target in ("https://example.org/", f"https://{host}:8443/", f"{login}next"):
        yield SmallWeb(url, (target,))
    yield SmallWeb(url, tuple(f"{url}{hop}" for hop in range(MAX_REDIRECTS + 1)))
    yield from (SmallWeb(url, ending=ending) for ending in ("huge", "error", "timeout"))
    yield from (SmallWeb(url, ending="long", mode=mode) for mode in ("auto", "page"))
    yield SmallWeb(url, ending="long", has_model=True)
    yield SmallWeb(url, ending="long", max_chars=500)


def _noting_asides(asides: list[Effect[Any]], fetch: Fetch, request: FetchRequest) -> Steps[Answer]:
    """Lists the effects of `Load` and `LoadRaw`, which may go to other hosts."""

    def note(effect: Effect[Any]) -> Program[Any]:
        asides.append(effect)
        return (yield effect)

    def load(effect: Reentry[Any]) -> Program[Any]:
        program = intercept((yield evolve(effect, in_place=True)), Effect, note)
        return program if effect.in_place else (yield from program)

    return intercept(fetch(request), Reentry, load)
