"""Values with the keys that they stand for, in a form that can be searched."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

from ...loading.outline import LARGEST, Node, outline_of
from ..checkout import Checkout
from ..found import Applied, name_in

Words = tuple[str, ...]

HOLE = re.compile(r"\{\{.*?\}\}|<<.*?>>|\$\{(?:[^{}]|\{[^{}]*\})*\}|\$[A-Z_][A-Z\d_]*")
"""What a template or a substitution fills in."""


@lru_cache(maxsize=50_000)
def _words(key: str) -> Words:
    return tuple(filter(None, re.sub(r"[_-]|#\d+$", "", key.lower()).split(".")))


def words_of(keys: Iterable[str]) -> Words:
    """Alike for `env: {DB_URL: x}`, `env: [{name: DB_URL, value: x}]` and `env.dbUrl`."""
    return _without_value(tuple(word for key in keys for word in _words(key)))


def _without_value(words: Words) -> Words:
    return words[:-1] if words[-1:] == ("value",) and len(words) > 1 else words


class Leaf(NamedTuple):
    words: Words
    node: Node


class Sheet:
    def __init__(self, leaves: Iterable[Leaf], owner: Applied | None = None, *, only_by_name: bool = False) -> None:
        self.owner = owner
        """The object that these are part of, where they are not in a file as they stand."""
        self.only_by_name = only_by_name
        """They count only where something names them, as variables do."""
        self.leaves = [leaf for leaf in leaves if leaf.words]
        self.by_word: defaultdict[str, list[Leaf]] = defaultdict(list)
        self.by_text: defaultdict[str, list[Leaf]] = defaultdict(list)
        for leaf in self.leaves:
            self.by_word[leaf.words[-1]].append(leaf)
            self.by_text[leaf.node.text].append(leaf)
        self.with_holes = [leaf for leaf in self.leaves if HOLE.search(leaf.node.text)]

    def holding(self, part: str) -> list[Leaf]:
        """`part` is in lower case."""
        return [leaf for leaf, text in zip(self.leaves, self._lowered, strict=True) if part in text]

    @cached_property
    def _lowered(self) -> list[str]:
        return [leaf.node.text.lower() for leaf in self.leaves]


def leaves_under(node: Node, *prefix: str) -> list[Leaf]:
    """`prefix` has the keys that the node itself stands for."""
    found, pending = [], [(node, tuple(word for key in prefix for word in _words(key)))]
    while pending:
        each, words = pending.pop()
        is_plain = isinstance(each.data, str) and ":" not in each.data
        if not is_plain and (children := each.children):
            pending += [(child, words + _words(key)) for key, child in reversed(children.items())]
        elif isinstance(each.data, str):
            found.append(Leaf(_without_value(words), each))
    return found


class Files:
    """Reads the repository's files for one import, and keeps those that were used last."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        # An outline with its sheets takes fifty times the size of its file.
        self.outline = lru_cache(maxsize=128)(self._outline)
        self.sheet = lru_cache(maxsize=512)(self._sheet)
        self.name_of = cache(partial(name_in, checkout.root))

    def _outline(self, name: str) -> Node:
        return outline_of(name, self.checkout.content(name, LARGEST) if self.has(name) else b"")

    def _sheet(self, node: Node, *prefix: str) -> Sheet:
        return Sheet(leaves_under(node, *prefix))

    def whole(self, name: str) -> Node:
        """For a file that is taken as one text."""
        return Node("\n".join(self.outline(name).source), name)

    def has(self, name: str) -> bool:
        position = bisect_left(self.checkout.files, name)
        return self.checkout.files[position : position + 1] == [name]

    def below(self, folder: str) -> list[str]:
        files, start = self.checkout.files, "" if folder == "." else f"{folder}/"
        return files[bisect_left(files, start) : bisect_left(files, f"{start}\U0010ffff")]
