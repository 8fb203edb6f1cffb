"""The learnt part of main-content extraction. `benchmarks/train_extractor.py` makes its file.

It holds weights for the words of a part's names and for the first words of its text, and boosted
decision trees. A tree is a number, or `[signal, threshold, tree if at most, tree if above]`.
"""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from webstages.stages.convert.html.content.signals import SIGNALS, Lexicon
from webstages.stages.convert.html.read.tree import Node

MODEL_FILE = Path(__file__).with_name("content_model.json")


class ContentModel(NamedTuple):
    lexicon: Lexicon
    estimate: Callable[[Node, Sequence[float]], float]
    """From a part and its signals, the share of it that is main content."""


def content_model(stored: Mapping[str, Any]) -> ContentModel:
    # As one expression the trees run four times faster than in a loop. Only numbers enter it.
    source = f"lambda s: {' + '.join(map(_expression, stored['trees']))}"
    total = eval(source, {"__builtins__": {}})
    lexicon = Lexicon(stored["name_words"], stored["first_words"])
    return ContentModel(lexicon, lambda _, signals: 1 / (1 + math.exp(-total(signals))))


@cache
def shipped_model() -> ContentModel:
    return content_model(json.loads(MODEL_FILE.read_bytes()))


def _expression(tree: Any) -> str:
    if not isinstance(tree, list):
        return f"({float(tree)})"
    signal, threshold, low, high = tree
    test = f"s[{SIGNALS.index(signal)}] <= {float(threshold)}"
    return f"({_expression(low)} if {test} else {_expression(high)})"
