"""Nested data that is read without trusting its shape."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class Tree:
    """A path that is absent or of another shape gives the empty value."""

    data: Any

    def get(self, *path: str) -> Any:
        value = self.data
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def has(self, *path: str) -> bool:
        """Whether a mapping is there."""
        return isinstance(self.get(*path), dict)

    def at(self, *path: str) -> "Tree":
        return Tree(self.get(*path))

    def text(self, *path: str) -> str:
        value = self.get(*path)
        return str(value) if isinstance(value, str) else ""

    def flag(self, *path: str) -> bool:
        return self.text(*path).lower() in ("true", "yes", "on")

    def each(self, *path: str) -> list["Tree"]:
        value = self.get(*path)
        return [Tree(item) for item in value] if isinstance(value, list) else []

    def texts(self, *path: str) -> list[str]:
        return [text for item in self.each(*path) if (text := item.text())]

    def mapping(self, *path: str) -> dict[str, str]:
        value = self.get(*path)
        return {key: Tree(item).text() for key, item in value.items()} if isinstance(value, dict) else {}


def leaves(data: Any, *, and_keys: bool = False) -> Iterator[Any]:
    """All that is no mapping and no list, at any depth."""
    if isinstance(data, dict):
        data = [*data, *data.values()] if and_keys else list(data.values())
    if isinstance(data, list):
        for item in data:
            yield from leaves(item, and_keys=and_keys)
    else:
        yield data


def texts_in(data: Any, *, and_keys: bool = False) -> Iterator[str]:
    return (leaf for leaf in leaves(data, and_keys=and_keys) if isinstance(leaf, str))


def with_leaves(data: Any, change: Callable[[Any], Any], *, and_keys: bool = False) -> Any:
    """A copy in which each of its `leaves` is changed."""
    if isinstance(data, dict):
        return {
            change(key) if and_keys else key: with_leaves(item, change, and_keys=and_keys) for key, item in data.items()
        }
    return [with_leaves(item, change, and_keys=and_keys) for item in data] if isinstance(data, list) else change(data)


def with_texts(data: Any, change: Callable[[str], str], *, and_keys: bool = False) -> Any:
    """A text that stays as it is keeps its type, and so whether it had quotes."""

    def changed(leaf: Any) -> Any:
        return new if isinstance(leaf, str) and (new := change(leaf)) != leaf else leaf

    return with_leaves(data, changed, and_keys=and_keys)
