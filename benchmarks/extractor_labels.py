"""Pages read into trees, with the share of each part that is main content."""

import codecs
import re
from bisect import bisect_right
from collections import Counter
from copy import copy
from itertools import accumulate, chain

import trafilatura

from benchmarks.corpus import squeezed
from webstages.stages.convert.html.engines.fast import ENGINE
from webstages.stages.convert.html.read.reader import read_page
from webstages.stages.convert.html.read.tree import leaves, text_of
from webstages.stages.convert.html.rules import built_in_rules
from webstages.stages.convert.html.structured_data import StructuredData

_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_CLASS = re.compile(r"(?<![<\w])\w+")
_LANDMARK = re.compile("<(?:main|article|aside|section|header|footer)")
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")


def words(text):
    """In scripts without spaces, each character is one."""
    return _WORD.findall(text.lower())


class LabelledPage:
    def __init__(self, sample):
        self.sample = sample
        self.root = ENGINE.parse(sample.body, "utf-8" if sample.main_text else None)
        self.stated = StructuredData(self.root)
        self.title = next((title.text for title in self.root.iter_elements(("title",))), "")
        self.reader, self.tree = read_page(
            ENGINE, self.root, built_in_rules(), skip_navigation=True
        )
        self.texts = {leaf: squeezed(text_of([leaf])) for leaf in leaves(self.tree)}
        self.words = {leaf: words(text) for leaf, text in self.texts.items()}
        # A few strings label too little of a page, so another extractor's reading fills the gaps.
        main_text = sample.main_text or trafilatura.extract(sample.body, include_comments=False)
        self.main_words = Counter(words(main_text or ""))
        self.hits = self._hits(main_text or "")
        self.sure = set() if sample.main_text else self._correct_by_strings()

    def _hits(self, main_text):
        """For each leaf, how many of its words lie in a run that the main text has too."""
        wanted = words(main_text)
        run = 6 if 2 * len(wanted) > len(main_text) else 3  # A character says less than a word.
        runs = set(_runs(wanted, run))
        lines = {tuple(words(line)) for line in main_text.splitlines()}
        page = list(chain(*self.words.values()))
        covered = [False] * len(page)
        for at, found in enumerate(_runs(page, run)):
            if found in runs:
                covered[at : at + run] = [True] * run
        hits, at = {}, 0
        for leaf, own in self.words.items():
            hits[leaf] = len(own) if tuple(own) in lines else sum(covered[at : at + len(own)])
            at += len(own)
        return hits

    def _correct_by_strings(self):
        """Returns the leaves that a person's label settles."""
        sure = set()
        for leaf, text in self.texts.items():
            if any(string in text for string in self.sample.unwanted):
                self.hits[leaf] = 0
                sure.add(leaf)
        for string in self.sample.wanted:
            holders = [leaf for leaf, text in self.texts.items() if string in text]
            if len(holders) == 1:
                self.hits[holders[0]] = len(self.words[holders[0]])
                sure.add(holders[0])
        return sure

    def is_usable(self):
        """If the main text is not in the HTML, the labels are noise."""
        return 2 * sum(self.hits.values()) > self.main_words.total() > 0

    def label(self, node):
        """Its number of words, and how many of them are main text."""
        own = list(leaves(node))
        return sum(len(self.words[leaf]) for leaf in own), sum(map(self.hits.get, own))

    def shortened(self, kept_chars):
        """The page as if its main text ended early. Few pages of the corpus are short articles."""
        wanted = [leaf for leaf, own in self.words.items() if 2 * self.hits[leaf] > len(own)]
        sizes = accumulate((leaf.end - leaf.start for leaf in wanted), initial=0)
        cut = [leaf for leaf, before in zip(wanted, sizes, strict=False) if before > kept_chars]
        ends, gone = [leaf.end for leaf in cut], set(cut)
        lost = [0, *accumulate(leaf.end - leaf.start for leaf in cut)]
        page = copy(self)
        page.words, page.hits, page.sure = {}, {}, set()

        def moved(position):
            return position - lost[bisect_right(ends, position)]

        def without_cut(node):
            new = copy(node)
            new.start, new.end = moved(node.start), moved(node.end)
            if node.is_leaf:
                page.words[new], page.hits[new] = self.words[node], self.hits[node]
            else:
                parts = (without_cut(child) for child in node.children if child not in gone)
                new.children = [part for part in parts if part.end > part.start]
                new.links = sum(part.links for part in new.children)
            return new

        page.tree, page.reader = without_cut(self.tree), copy(self.reader)
        page.reader.controls = list(map(moved, self.reader.controls))
        page.reader.images = list(map(moved, self.reader.images))
        page.main_words = Counter(
            chain(*(page.words[leaf] for leaf in page.hits if page.hits[leaf]))
        )
        return page

    def with_unknown_names(self):
        """The page as if its authors used no landmarks, and named things in another language."""
        page = self.shortened(self.tree.end)
        pending = [page.tree]
        while pending:
            node = pending.pop()
            node.names = _CLASS.sub(
                lambda name: codecs.encode(name[0], "rot13"), _LANDMARK.sub("", node.names)
            )
            pending += [] if node.is_leaf else node.children
        return page

    def text(self, pruned):
        return " ".join(self.texts.get(leaf) or text_of([leaf]) for leaf in leaves(pruned))


def _runs(items, length):
    return zip(*(items[at:] for at in range(length)), strict=False)
