"""Train the main-content model: python -m benchmarks.train_extractor CORPUS

Each part of each page is labelled with the share of its words that stand in the page's main text.
The figures printed come from cross-validation, in which no host is both learnt from and judged.
"""

import argparse
import json
import re
import zlib
from collections import Counter
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from urllib.parse import urlsplit

import lightgbm
import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.corpus import read_corpus
from webstages.stages.convert.html.content.content_model import MODEL_FILE, content_model
from webstages.stages.convert.html.content.families import families_of
from webstages.stages.convert.html.content.main_content import keep_main_content
from webstages.stages.convert.html.content.name_words import name_words
from webstages.stages.convert.html.content.signals import measure, spelt_out
from webstages.stages.convert.html.content.survey import Lexicon, Survey, first_words
from webstages.stages.convert.html.engines.fast import ENGINE
from webstages.stages.convert.html.read.rules import HEADINGS
from webstages.stages.convert.html.read.tree import leaves, text_of
from webstages.stages.convert.html.steps import read

FOLDS = 5
LEAST_HOSTS = 8  # A word that fewer hosts use would be a rule for those sites.
TREES = 40
WEIGHT_POWER = 0.4
WORD_FREEDOM = 0.3
EVEN_PARTS = 100
PARAMETERS = {
    "objective": "cross_entropy",
    "learning_rate": 0.14,
    "num_leaves": 24,
    "max_depth": 6,
    "min_data_in_leaf": 100,
    "feature_fraction": 0.3,
    "lambda_l2": 5,
    "seed": 1,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}
CREDIT = "Trained on WCXB v1.0 (Murrough-Foley/web-content-extraction-benchmark), CC-BY-4.0."


class Part(NamedTuple):
    host: str
    signals: dict
    name_words: set
    first_words: list
    label: float
    weight: float


def words(text):
    return re.findall(r"\w+", text.lower())


def read_tree(sample):
    return read(ENGINE, ENGINE.parse(sample.body, "utf-8"), skip_navigation=True)


def words_in_main_text(tree, main_text):
    """For each leaf, its words, and how many of them lie in a run of three in the main text."""
    wanted = words(main_text)
    triples = set(zip(wanted, wanted[1:], wanted[2:], strict=False))
    lines = {tuple(words(line)) for line in main_text.splitlines()}
    found = [(leaf, words(text_of(leaf.children))) for leaf in leaves(tree)]
    page = [word for _, own in found for word in own]
    covered = [False] * len(page)
    for at in range(len(page) - 2):
        if tuple(page[at : at + 3]) in triples:
            covered[at : at + 3] = [True] * 3
    counts, at = {}, 0
    for leaf, own in found:
        hits = len(own) if tuple(own) in lines else sum(covered[at : at + len(own)])
        counts[id(leaf)] = (len(own), hits)
        at += len(own)
    return counts


def parts_of(sample, weights):
    """Every part of the page that the model could be asked about."""
    reader, tree = read_tree(sample)
    counts = words_in_main_text(tree, sample.main_text)
    main_words = len(words(sample.main_text))
    if sum(hits for _, hits in counts.values()) < 0.5 * main_words:
        return []  # The main text is not in this HTML, so the labels would be noise.
    survey = Survey(tree, reader, Lexicon(**weights))
    parts, pending = [], [survey.top(tree)]
    while pending:
        parent = pending.pop()
        siblings = parent.node.children
        for node, family in zip(siblings, families_of(siblings), strict=True):
            own = [counts[id(leaf)] for leaf in leaves(node)]
            size = sum(size for size, _ in own)
            if not size or node.end == node.start or node.tag in HEADINGS:
                continue
            label = sum(hits for _, hits in own) / size
            weight = min(size / max(main_words, 100), 0.5) ** WEIGHT_POWER
            signals = spelt_out(measure(survey, node, parent, family))
            named = name_words(node.names)
            parts.append(Part(host_of(sample), signals, named, first_words(node), label, weight))
            if not node.is_leaf and node.tag != "table":
                pending.append(survey.descend(parent, node, *survey.named(node), family))
    # Or the few pages with thousands of parts would outweigh the rest.
    damping = min(1, (EVEN_PARTS / max(len(parts), 1)) ** 0.5)
    return [part._replace(weight=part.weight * damping) for part in parts]


def word_weights(parts, field):
    """Logistic regression on words. A word counts little more for recurring on one host."""
    uses = Counter((part.host, word) for part in parts for word in set(getattr(part, field)))
    hosts = Counter(word for _, word in uses)
    common = [[w for w in getattr(part, field) if hosts[w] >= LEAST_HOSTS] for part in parts]
    alike = Counter((part.host, frozenset(own)) for part, own in zip(parts, common, strict=True))
    weights = [1 / alike[p.host, frozenset(own)] for p, own in zip(parts, common, strict=True)]
    vectors = DictVectorizer()
    fitted = LogisticRegression(C=WORD_FREEDOM, max_iter=300).fit(
        vectors.fit_transform(map(Counter, common)), [part.label > 0.5 for part in parts], weights
    )
    learnt = zip(vectors.feature_names_, fitted.coef_[0], strict=True)
    return {word: round(float(weight), 2) for word, weight in learnt if abs(weight) >= 0.08}


def lexicon(parts):
    return {field: word_weights(parts, field) for field in Lexicon._fields}


def trees(parts):
    weights = np.array([part.weight for part in parts])
    signals = np.array([list(part.signals.values()) for part in parts])
    labels, names = [part.label for part in parts], list(parts[0].signals)
    data = lightgbm.Dataset(signals, labels, weight=weights / weights.mean())
    model = lightgbm.train(PARAMETERS, data, TREES)
    return [nested(tree["tree_structure"], names) for tree in model.dump_model()["tree_info"]]


def nested(node, names):
    if "leaf_value" in node:
        return round(node["leaf_value"], 3)
    threshold = float(f"{node['threshold']:.4g}") if abs(node["threshold"]) > 1e-9 else 0.0
    sides = nested(node["left_child"], names), nested(node["right_child"], names)
    return [names[node["split_feature"]], threshold, *sides]


def score(sample, model):
    reader, tree = read_tree(sample)
    keep_main_content(tree, reader, model)
    got, wanted = Counter(words(text_of([tree]))), Counter(words(sample.main_text))
    overlap = (got & wanted).total()
    return 2 * overlap / max(got.total() + wanted.total(), 1), overlap / max(wanted.total(), 1)


def host_of(sample):
    return urlsplit(sample.url).netloc


def fold_of(host):
    return zlib.crc32(host.encode()) % FOLDS


def without_fold(parts, fold):
    return [part for part in parts if fold_of(part.host) != fold]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="pages with their main text")
    samples = read_corpus(parser.parse_args().corpus)
    blank = {field: {} for field in Lexicon._fields}
    parts = [part for sample in samples for part in parts_of(sample, blank)]
    lexicons = [lexicon(without_fold(parts, fold)) for fold in range(FOLDS)]
    # The trees learn from word weights that have not seen the page's host, as on a new page.
    parts = [part for s in samples for part in parts_of(s, lexicons[fold_of(host_of(s))])]
    models = [
        content_model({**lexicons[fold], "trees": trees(without_fold(parts, fold))})
        for fold in range(FOLDS)
    ]
    f1, recall = zip(*(score(s, models[fold_of(host_of(s))]) for s in samples), strict=True)
    gutted = sum(share < 0.5 for share in recall)
    print(f"Held out: F1 {mean(f1):.3f}, recall {mean(recall):.3f}, {gutted} of {len(f1)} gutted")
    stored = json.dumps({"credit": CREDIT, **lexicon(parts), "trees": trees(parts)})
    MODEL_FILE.write_text(re.sub(r'(?<=,) (?="\w+": [\[{])|(?<=\],) (?=\[")', "\n", stored) + "\n")


if __name__ == "__main__":
    main()
