"""The learnt part of main-content extraction. `benchmarks/train_extractor.py` makes its file.

It holds weights for the words of a part's names and for the first words of its text, and boosted
decision trees. A tree is a number, or `[feature, threshold, tree if at most, tree if above]`.
"""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from webstages.stages.convert.html.content.features import FLAGS, Features
from webstages.stages.convert.html.content.page_stats import Lexicon

MODEL_FILE = Path(__file__).with_name("content_model.json")

# Most parts are plain cases, so after each round of trees a clear verdict ends the matter.
_ROUND = 8
_SURELY_NOT, _SURELY = -2.0, 2.4
_RETURN = "return 1 / (1 + exp(-total))"
_WALKS_BEFORE_COMPILING = 500  # A few pages. By then, walking has cost as much as compiling.


class ContentModel(NamedTuple):
    lexicon: Lexicon
    estimate: Callable[[Features], float]
    """From a part's features, the share of it that is main content."""


def content_model(stored: Mapping[str, Any]) -> ContentModel:
    trees, calls = stored["trees"], count()
    compiled = cache(partial(_compiled, trees))

    def estimate(features: Features) -> float:
        is_early = next(calls) < _WALKS_BEFORE_COMPILING
        return _walked(trees, features) if is_early else compiled()(features)

    return ContentModel(Lexicon(stored["name_words"], stored["first_words"]), estimate)


@cache
def shipped_model() -> ContentModel:
    return content_model(json.loads(MODEL_FILE.read_bytes()))


def _walked(trees: Sequence[Any], features: Features) -> float:
    """What `_compiled` gives, to the last bit: it adds in the same order, which `sum` may not."""
    total = 0.0
    for first in range(0, len(trees), _ROUND):
        added = 0.0
        for tree in trees[first : first + _ROUND]:
            while isinstance(tree, list):
                feature, threshold, low, high = tree
                if flag := FLAGS.get(feature):
                    tree = high if int(features[flag[0]]) & flag[1] else low
                else:
                    tree = low if features[feature] <= threshold else high
            added += tree
        total += added
        if not _SURELY_NOT < total < _SURELY:
            break
    return 1 / (1 + math.exp(-total))


def _compiled(trees: Sequence[Any]) -> Callable[[Features], float]:
    """The trees as a function: one expression, which runs five times faster than a loop."""
    variables: dict[str, str] = {}

    def variable(value: str) -> str:
        return variables.setdefault(value, f"x{len(variables)}")

    def expression(tree: Any) -> str:
        if not isinstance(tree, list):
            return f"({float(tree)})"
        feature, threshold, low, high = tree
        if feature in FLAGS:
            kinds, bit = FLAGS[feature]
            test = f"not {variable(f'features[{kinds!r}]')} & {bit}"
        else:  # Python is quickest at comparing two floats.
            test = f"{variable(f'features[{feature!r}] + 0.0')} <= {float(threshold)}"
        return f"({expression(low)} if {test} else {expression(high)})"

    lines = ["total = 0.0"]
    for first in range(0, len(trees), _ROUND):
        known = len(variables)
        total = " + ".join(map(expression, trees[first : first + _ROUND]))
        lines += [f"{name} = {value}" for value, name in list(variables.items())[known:]]
        lines += [f"total += {total}", f"if not {_SURELY_NOT} < total < {_SURELY}: {_RETURN}"]
    scope: dict[str, Any] = {"__builtins__": {}, "exp": math.exp}
    exec("\n ".join(["def estimate(features):", *lines, _RETURN]), scope)
    estimate: Callable[[Features], float] = scope["estimate"]
    return estimate
