"""A quick look at a repository's YAML, without parsing it."""

import posixpath
import re
from functools import cached_property

from ...checkout import Checkout


class Survey:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout, self.root = checkout, checkout.root

    @cached_property
    def texts(self) -> dict[str, str]:
        # A link that stays inside would count its file twice.
        names = (name for name in self.checkout.files if f"/{name}".endswith((".yaml", ".yml", "/Kustomization")))
        contents = ((name, self.checkout.content(name)) for name in names if not (self.root / name).is_symlink())
        return {name: re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", "replace")) for name, content in contents}

    def holding(self, pattern: str) -> list[str]:
        found = re.compile(pattern, re.MULTILINE)
        return [name for name, text in self.texts.items() if found.search(text)]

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
