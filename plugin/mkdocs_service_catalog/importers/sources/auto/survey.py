"""A quick look at a repository's YAML and JSON, parsing few of its files."""

import json
import os
import posixpath
import re
from functools import cached_property
from pathlib import Path

import yaml

from ....diagnostics import InputError
from ....loading import limits
from ....loading.yaml_document import parse_yaml_stream
from ....model.tree import Tree
from ...checkout import Checkout
from ...manifest import Manifest

TEMPLATES = (".j2", ".tmpl", ".tpl", ".template")
_MAY_DECLARE = re.compile(rf"(?i:\.(?:ya?ml|json))$|(?:^|/)Kustomization$|(?:{'|'.join(map(re.escape, TEMPLATES))})$")
_OTHER_FORM = re.compile(
    r"""\A(?:[ \t]*(?:#.*|---)?\n)*(?:[ \t\ufffd]+[^\s{#]|\{(?![{%]))|^kind: *["']?List\b""", re.MULTILINE
)
"""JSON, YAML in braces or indented as a whole, UTF-16, or a List of objects."""


def documents_in(name: str, content: bytes) -> list[dict[str, object]]:
    """None if it has a fault, which is for the import to report."""
    try:
        documents = parse_yaml_stream(Path(name), content, limits.CATALOG_BYTES, keep_tags=True)
        return [each.data for each in documents if isinstance(each.data, dict)]
    except InputError:
        return []


def _is_wanted(name: str, content: bytes) -> bool:
    """Most JSON, and most templates, are for something else."""
    if name.endswith(TEMPLATES):
        return bool(re.search(rb"(?m)^apiVersion:", content))
    if not name.lower().endswith(".json") or re.search(r"(?:^|/)values[^/]*(?<!schema)\.json$", name):
        return True
    try:
        return b'"apiVersion"' in content and bool(Tree(json.loads(content)).text("apiVersion"))
    except (ValueError, RecursionError):
        return False


def _as_blocks(name: str, content: bytes) -> str:
    """Most files are so already, and are not parsed."""
    text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", "replace"))
    documents = documents_in(name, content) if _OTHER_FORM.search(text) else []
    objects = [each.data for data in documents for each in Manifest(data).unlisted()]
    if not objects:
        return text
    return yaml.safe_dump_all(json.loads(json.dumps(objects, default=str, skipkeys=True)), sort_keys=False, width=2**20)


class Survey:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout, self.root = checkout, checkout.root

    @cached_property
    def texts(self) -> dict[str, str]:
        """As block YAML, with the keys of each object at the start of their lines."""
        names = (name for name in self.checkout.files if _MAY_DECLARE.search(name) and not self._is_alias(name))
        contents = ((name, self.checkout.content(name)) for name in names)
        return {name: _as_blocks(name, content) for name, content in contents if _is_wanted(name, content)}

    def real(self, path: str) -> str:
        """The path without symbolic links."""
        return Path(os.path.relpath(os.path.realpath(self.root / path), os.path.realpath(self.root))).as_posix()

    def _is_alias(self, name: str) -> bool:
        """A link into another folder stands for a copy. One beside its file would count that twice."""
        return (self.root / name).is_symlink() and posixpath.dirname(self.real(name)) == posixpath.dirname(name)

    def holding(self, pattern: str) -> list[str]:
        found = re.compile(pattern, re.MULTILINE)
        return [name for name, text in self.texts.items() if not name.endswith(TEMPLATES) and found.search(text)]

    def applications(self) -> list[str]:
        """The files that declare one of Argo CD's."""
        names = self.holding(r"""^kind:\s*["']?Application(?:Set)?["']?\s*(?:#.*)?$""")
        return [name for name in names if "argoproj.io/" in self.texts[name] and not name.startswith(".")]

    def chart_of(self, name: str) -> str:
        """The outermost chart that a file is part of."""
        parts = name.split("/")
        folders = ("/".join(parts[:end]) or "." for end in range(len(parts)))
        return next((folder for folder in folders if self.is_chart(folder)), "")

    def is_chart(self, folder: str) -> bool:
        return posixpath.normpath(f"{folder}/Chart.yaml") in self.texts
