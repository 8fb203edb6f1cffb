"""Train the main-content model: python -m benchmarks.train_extractor CORPUS

It learns from `pages-tuning/`, `pages-tuning-more/`, and one half each of `multilingual/`,
`world/` and `recipes/`. Each part of each page is labelled with the share of its words that stand
in the page's main text. The figures printed come from cross-validation, in which no host is both
learnt from and judged.
"""

import argparse
import json
import random
import re
import zlib
from collections import Counter, defaultdict
from copy import copy
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import lightgbm
import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.corpus import half_of, read_corpus, snippet_score
from benchmarks.extractor_labels import LabelledPage, words
from webstages.stages.convert.html.content.content_model import MODEL_FILE, content_model
from webstages.stages.convert.html.content.features import FLAGS, features_of, first_block
from webstages.stages.convert.html.content.genre import Genre, declared
from webstages.stages.convert.html.content.name_words import name_words
from webstages.stages.convert.html.content.page_stats import (
    Lexicon,
    PageStats,
    Parent,
    SiblingGroup,
    sibling_groups,
)
from webstages.stages.convert.html.content.phrases import first_words
from webstages.stages.convert.html.content.pruning import keep_main_content
from webstages.stages.convert.html.read.vocabulary import HEADINGS

FOLDS = 4
LEAST_HOSTS = 8  # A word that fewer hosts use would be a rule for those sites.
TREES = 56
WEIGHT_POWER = 0.4
WORD_FREEDOM = 0.3
EVEN_PARTS = 100
MOST_PARTS = 500
OPENED_CLUTTER = 0.4  # Plain clutter is seldom opened in use, so only some of it is here.
SURE_WEIGHT = 4
# The shares of the English articles that are changed in each way: see `varied`.
SHORTENED, OTHER_LANGUAGE, UNDECLARED, UNNAMED = 0.35, 0.3, 0.4, 0.4
CORPUS_WEIGHTS = {"world": 3}
# The tuning pages are mostly articles, and what agents fetch is not.
KIND_WEIGHTS = {"product": 3, "collection": 3, "documentation": 2, "listing": 3, "forum": 1.5}
PARAMETERS = {
    "objective": "cross_entropy",
    "learning_rate": 0.16,
    "num_leaves": 64,
    "max_depth": 6,
    "min_data_in_leaf": 400,
    "feature_fraction": 0.3,
    "lambda_l2": 30,
    "max_bin": 63,
    "seed": 1,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}
CREDIT = (
    "Trained on WCXB v1.0 (Murrough-Foley/web-content-extraction-benchmark), CC-BY-4.0, and on "
    "parts of the evaluation sets of adbar/trafilatura and opendatalab/magic-html, Apache-2.0, "
    "and of flairNLP/fundus and hhursev/recipe-scrapers, MIT."
)


class Part(NamedTuple):
    host: str
    features: Any
    name_words: set
    first_words: list
    label: float
    weight: float


def declared_by(page):
    return declared(page.stated, page.sample.url, page.title)


def parts_of(page, lexicon=None):
    """A sample of the parts that the model could be asked about. Features need a lexicon."""
    says = declared_by(page)
    stats = PageStats(page.tree, page.reader, says.title, lexicon or Lexicon({}, {}))
    genre = Genre(stats, says)
    chance = random.Random(page.sample.name)
    found, pending = [], [Parent(page.tree, SiblingGroup())]
    while pending:
        parent = pending.pop()
        siblings = parent.node.children
        for node, group in zip(siblings, sibling_groups(siblings), strict=True):
            size, hits = page.label(node)
            if size and node.end > node.start:
                found.append((node, parent, group, size, hits))
                is_box = not node.is_leaf and node.tag != "table" and node.tag not in HEADINGS
                if is_box and (hits or size > 150 or chance.random() < OPENED_CLUTTER):
                    pending.append(stats.descend(parent, node, group))
    # Or the few pages with thousands of parts would outweigh the rest.
    damping = min(1, (EVEN_PARTS / max(len(found), 1)) ** 0.5)
    damping *= KIND_WEIGHTS.get(page.sample.kind, 1) * CORPUS_WEIGHTS.get(page.sample.corpus, 1)
    host, main_words = page.sample.host, max(page.main_words.total(), 100)
    weights = [min(size / main_words, 0.5) ** WEIGHT_POWER for *_, size, _ in found]
    least = sum(weights) / MOST_PARTS  # Lighter parts are drawn by lot, and then weigh this.
    for (node, parent, group, size, hits), weight in zip(found, weights, strict=True):
        weight *= SURE_WEIGHT if node in page.sure else 1
        if weight > least * chance.random():
            features = lexicon and features_of(stats, genre, node, parent, group)
            named, first = name_words(node.names), first_words(first_block(stats, node))
            yield Part(host, features, named, first, hits / size, max(weight, least) * damping)


def word_weights(parts, field):
    """Logistic regression on words. A word counts little more for recurring on one host."""
    uses = {(part.host, word) for part in parts for word in getattr(part, field)}
    hosts = Counter(word for _, word in uses)
    labels = defaultdict(list)
    for part in parts:
        common = sorted(word for word in getattr(part, field) if hosts[word] >= LEAST_HOSTS)
        labels[part.host, tuple(common)].append(part.label)
    vectors = DictVectorizer()
    rows = vectors.fit_transform(Counter(common) for _, common in labels)
    rows.indices, rows.indptr = rows.indices.astype("int32"), rows.indptr.astype("int32")
    is_content = np.array([2 * sum(own) > len(own) for own in labels.values()])
    folds = np.array([fold_of(host) for host, _ in labels])
    for fold in range(FOLDS + 1):
        fitted = LogisticRegression(C=WORD_FREEDOM, solver="liblinear", tol=0.01, random_state=1)
        fitted.fit(rows[folds != fold], is_content[folds != fold])
        learnt = zip(vectors.feature_names_, fitted.coef_[0], strict=True)
        yield {word: round(float(weight), 2) for word, weight in learnt if abs(weight) >= 0.1}


def lexicons_of(pages):
    """One without each fold, and last one from all the pages."""
    parts = [part for page in pages for part in parts_of(page)]
    fields = [word_weights(parts, field) for field in Lexicon._fields]
    return [Lexicon(*weights) for weights in zip(*fields, strict=True)]


def columns_of(parts):
    """Each feature's values, with the flags in place of the sets of kinds."""
    table = np.array([list(part.features.values()) for part in parts])
    columns = dict(zip(parts[0].features, table.T, strict=True))
    sets = {of: columns.pop(of).astype("int64") for of in {of for of, _ in FLAGS.values()}}
    return columns | {name: sets[of] & bit > 0 for name, (of, bit) in FLAGS.items()}


def trees_of(parts):
    """Trees without each fold, and last from all the parts."""
    columns = columns_of(parts)
    table = np.array(list(columns.values()), "float32").T
    weights = np.array([part.weight for part in parts])
    labels = np.array([part.label for part in parts])
    folds = np.array([fold_of(part.host) for part in parts])
    data = lightgbm.Dataset(table, labels, weight=weights / weights.mean(), params=PARAMETERS)
    for fold in range(FOLDS + 1):
        model = lightgbm.train(PARAMETERS, data.subset(np.flatnonzero(folds != fold)), TREES)
        found = model.dump_model()["tree_info"]
        yield [nested(tree["tree_structure"], list(columns)) for tree in found]


def nested(node, names):
    if "leaf_value" in node:
        return round(node["leaf_value"], 3)
    threshold = float(f"{node['threshold']:.4g}") if abs(node["threshold"]) > 1e-9 else 0.0
    sides = nested(node["left_child"], names), nested(node["right_child"], names)
    return [names[node["split_feature"]], threshold, *sides]


def varied(page, lexicon):
    """Most pages of the corpus are long English articles. Some stand in for others instead."""
    chance = random.Random(page.sample.url)
    if page.sample.kind == "article" and page.sample.corpus != "world":
        if chance.random() < SHORTENED:
            page = page.shortened(chance.uniform(100, 1200))
        if chance.random() < OTHER_LANGUAGE:
            lexicon = lexicon._replace(first_words={})
        if chance.random() < UNDECLARED:
            page = copy(page)
            page.stated = copy(page.stated)
            page.stated.types = set()
            if chance.random() < UNNAMED:
                page = page.with_unknown_names()
    return page, lexicon


def train(pages):
    """A stored model without each fold, and last the one from all the pages."""
    pages = [page for page in pages if page.is_usable()]
    lexicons = lexicons_of(pages)
    # The trees learn from word weights that have not seen the page's host, as on a new page.
    parts = [
        part
        for page in pages
        for part in parts_of(*varied(page, lexicons[fold_of(page.sample.host)]))
    ]
    return [
        {"credit": CREDIT, **lexicon._asdict(), "trees": trees}
        for lexicon, trees in zip(lexicons, trees_of(parts), strict=True)
    ]


def report(pages, models):
    by_kind, samples, texts = defaultdict(list), [], []
    for page in pages:
        model = models[fold_of(page.sample.host)]
        text = page.text(keep_main_content(page.tree, page.reader, declared_by(page), model).tree)
        if page.sample.main_text:
            got, wanted = Counter(words(text)), page.main_words
            overlap = (got & wanted).total()
            f1 = 2 * overlap / max(got.total() + wanted.total(), 1)
            by_kind["world " * (page.sample.corpus == "world") + page.sample.kind].append(
                (f1, overlap / max(wanted.total(), 1))
            )
        elif page.sample.corpus == "multilingual":
            samples.append(page.sample)
            texts.append(text)
    for kind, scores in sorted(by_kind.items()):
        f1, recall = zip(*scores, strict=True)
        gutted = f"{sum(share < 0.5 for share in recall)} of {len(f1)} gutted"
        print(f"{kind}: F1 {mean(f1):.3f}, recall {mean(recall):.3f}, {gutted}")
    figures = snippet_score(samples, texts).items()
    print("multilingual:", ", ".join(f"{name} {value:.3f}" for name, value in figures))


def fold_of(host):
    return zlib.crc32(host.encode()) // 2 % FOLDS  # The lowest bit halves the multilingual pages.


def save(stored):
    text = json.dumps(stored, ensure_ascii=False, separators=(",", ":"))
    lines = re.sub(r'(?<=,)(?="\w+":[\[{])', "\n", text)
    MODEL_FILE.write_text(lines + "\n", encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    samples = [
        *read_corpus(corpus / "pages-tuning"),
        *read_corpus(corpus / "pages-tuning-more"),
        *half_of(corpus / "multilingual", held_out=False),
        *half_of(corpus / "world", held_out=False),
        *half_of(corpus / "recipes", held_out=False),
    ]
    pages = list(map(LabelledPage, samples))
    *folds, whole = train(pages)
    report(pages, list(map(content_model, folds)))
    save(whole)


if __name__ == "__main__":
    main()
