"""The BM25 formula: a text scores the sum, over the terms, of `idf` times `saturated`."""

import math
from typing import NamedTuple


def idf(texts: int, holding: float) -> float:
    """The inverse document frequency of a term that `holding` of the texts have. Always over 0."""
    return math.log((texts + 1) / (min(holding, texts) + 0.5))


class Bm25(NamedTuple):
    """A ranker's two parameters."""

    k1: float
    """How much a term's repeats count. With 0, they count nothing."""
    b: float
    """How far a long text's counts are lowered: from 0, not at all, to 1, by its full length."""

    def length_norm(self, length: float, average: float) -> float:
        """What to divide a text's counts by. It is 1 for a text of the average length."""
        return 1 - self.b + self.b * length / average

    def saturated(self, count: float) -> float:
        """What a divided count is worth: 1 for 1, and always less than `k1 + 1`."""
        return count * (self.k1 + 1) / (count + self.k1)
