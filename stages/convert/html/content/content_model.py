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

from webstages.stages.convert.html.content.signals import FLAGS, Signals
from webstages.stages.convert.html.content.survey import Lexicon

MODEL_FILE = Path(__file__).with_name("content_model.json")

# Most parts are plain cases, so after each round of trees a clear verdict ends the matter.
_ROUND = 8
_SURELY_NOT, _SURELY = -2.0, 2.4
_RETURN = "return 1 / (1 + exp(-total))"


class ContentModel(NamedTuple):
    lexicon: Lexicon
    estimate: Callable[[Signals], float]
    """From a part's signals, the share of it that is main content."""


def content_model(stored: Mapping[str, Any]) -> ContentModel:
    lexicon = Lexicon(stored["name_words"], stored["first_words"])
    return ContentModel(lexicon, _compiled(stored["trees"]))


@cache
def shipped_model() -> ContentModel:
    return content_model(json.loads(MODEL_FILE.read_bytes()))


def _compiled(trees: Sequence[Any]) -> Callable[[Signals], float]:
    """As one expression over local variables, trees run five times faster than in a loop."""
    variables: dict[str, str] = {}

    def variable(value: str) -> str:
        return variables.setdefault(value, f"x{len(variables)}")

    def expression(tree: Any) -> str:
        if not isinstance(tree, list):
            return f"({float(tree)})"
        signal, threshold, low, high = tree
        if signal in FLAGS:
            kinds, bit = FLAGS[signal]
            test = f"not {variable(f'signals[{kinds!r}]')} & {bit}"
        else:  # Python is quickest at comparing two floats.
            test = f"{variable(f'signals[{signal!r}] + 0.0')} <= {float(threshold)}"
        return f"({expression(low)} if {test} else {expression(high)})"

    lines = ["total = 0.0"]
    for first in range(0, len(trees), _ROUND):
        known = len(variables)
        total = " + ".join(map(expression, trees[first : first + _ROUND]))
        lines += [f"{name} = {value}" for value, name in list(variables.items())[known:]]
        lines += [f"total += {total}", f"if not {_SURELY_NOT} < total < {_SURELY}: {_RETURN}"]
    scope: dict[str, Any] = {"__builtins__": {}, "exp": math.exp}
    exec("\n ".join(["def estimate(signals):", *lines, _RETURN]), scope)
    estimate: Callable[[Signals], float] = scope["estimate"]
    return estimate
