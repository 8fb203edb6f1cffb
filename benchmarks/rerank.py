"""The site questions with the example's cross-encoder: python -m benchmarks.rerank

It needs `sentence-transformers`, which downloads the model.
"""

import sys
from pathlib import Path

from sentence_transformers import CrossEncoder

from examples.rerank import MODEL, reranker

SHARED = Path(__file__).resolve().parents[2] / "shared"


def main():
    sys.path.insert(0, str(SHARED))
    from score_sites import score

    rerank = reranker(CrossEncoder(MODEL).predict)
    figures = score(
        SHARED / "corpus/sites.json",
        fetch_pipeline=lambda default: default.insert_after("site.rank", rerank),
    )
    for name, row in figures.items():
        answered = f"{row['answered']} of {row['questions']}"
        print(f"{name}: {answered}, {row['cpu_seconds']:.1f} CPU s a question", row["problems"])


if __name__ == "__main__":
    main()
