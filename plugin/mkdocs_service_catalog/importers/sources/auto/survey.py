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
from ...checkout import Checkout
from ...manifest import Manifest

TEMPLATES = (".j2", ".tmpl", ".tpl", ".template")
_IS_OBJECT = re.compile(rb'"apiVersion" *:|^apiVersion:', re.MULTILINE)
_PACKED = re.compile(r"""\A\s*\{\s*"|^kind: *["']?List\b""", re.MULTILINE)


def documents_in(name: str, text: str) -> list[dict[str, object]]:
    """No documents if it has a fault, which is for the import to report."""
    try:
        documents = parse_yaml_stream(Path(name), text.encode(), limits.CATALOG_BYTES, keep_tags=True)
        return [each.data for each in documents if isinstance(each.data, dict)]
    except InputError:
        return []


def _unpacked(name: str, text: str) -> str:
    objects = (each.data for data in documents_in(name, text) for each in Manifest(data).unlisted())
    return yaml.safe_dump_all(json.loads(json.dumps(list(objects), default=str)), sort_keys=False, width=2**20)


class Survey:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout, self.root = checkout, checkout.root

    @cached_property
    def texts(self) -> dict[str, str]:
        """Each as block YAML, where it is JSON or a List of objects."""
        found = {}
        for name in self.checkout.files:
            if not f"/{name}".endswith((".yaml", ".yml", ".json", "/Kustomization", *TEMPLATES)) or self._is_alias(
                name
            ):
                continue
            content = self.checkout.content(name)
            if name.endswith((".json", *TEMPLATES)) and not _IS_OBJECT.search(content):
                continue
            text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", "replace"))
            found[name] = (_unpacked(name, text) if _PACKED.search(text) else "") or text
        return found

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
