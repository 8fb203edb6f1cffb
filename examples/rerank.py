"""Reorder a walk's best passages with a cross-encoder. Needs `pip install sentence-transformers`.

Usage: python examples/rerank.py URL QUESTION
"""

import sys
from collections.abc import Callable, Sequence

from attrs import evolve
from returns.result import Success

from webstages import Outcome, Web
from webstages.pipeline import Stage, stage
from webstages.stages import Candidates

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
BEST = 60
Judge = Callable[[list[tuple[str, str]]], Sequence[float]]


def reranker(judge: Judge) -> Stage:
    def rerank(found: Candidates) -> Outcome[Candidates]:
        best, rest = found.passages[:BEST], found.passages[BEST:]
        scores = judge([(found.prompt, f"{one.heading}\n{one.text}") for one in best])
        judged = sorted(range(len(best)), key=lambda at: -scores[at])
        # The two orders are fused, since the model alone knows nothing of a passage's page.
        order = sorted(judged, key=lambda at: -1 / (10 + judged.index(at)) - 1 / (10 + at))
        return Success(evolve(found, passages=(*(best[at] for at in order), *rest)))

    return stage("rerank", rerank, heavy=True)


if __name__ == "__main__":
    from sentence_transformers import CrossEncoder

    rerank = reranker(CrossEncoder(MODEL).predict)
    with Web(fetch_pipeline=lambda default: default.insert_after("site.rank", rerank)) as web:
        outcome = web.fetch(sys.argv[1], sys.argv[2], mode="site")
    print(outcome.map(lambda answer: answer.text).value_or(outcome))
