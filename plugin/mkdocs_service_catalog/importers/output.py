"""The catalog file that an importer writes, or compares its result with."""

import difflib
import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from ..diagnostics import InputError
from ..folders import Refusal, change_files
from ..loading import limits
from ..loading.catalog_file import is_yaml, typed, unsafe_slug
from ..loading.document import read_bytes
from ..loading.edge import refuse_stray_link
from ..loading.git import git, repository_root
from ..loading.json_document import parse_json
from ..loading.owners import owner_files_in
from ..loading.privacy import migrated
from ..loading.repository import web_url
from ..loading.rules_file import rules_for
from ..loading.yaml_document import parse_yaml
from ..model.catalog import SCHEMA_VERSION
from ..model.kubernetes import SCHEMA_FOLDER
from ..model.places import deployments_of
from ..model.tree import Tree
from .imported import Imported, without_empty
from .request import Request

_SCHEMA_COMMENT = re.compile(rb"^# *yaml-language-server:[^\r\n]*", re.MULTILINE)


def _owner_rules(meta: dict[str, Any]) -> dict[str, list[str]]:
    """A checkout on Windows has other line ends."""
    files = Tree(meta).mapping("code_owners")
    return {name: [Tree(meta).text("forge"), *text.splitlines()] for name, text in files.items()}


class Output:
    def __init__(self, file: Path) -> None:
        refuse_stray_link(file)
        self.file = file.resolve() if file.is_symlink() else file
        if file.is_dir():
            raise Refusal(f"{file} is a folder. Name a file as --output.")
        data = None
        self.fault: InputError | None = None
        """Why the file cannot be read, which includes that it is missing."""
        self._schema_comment = ""
        try:
            content = read_bytes(file, limits.CATALOG_BYTES)
            if is_yaml(file) and (comment := _SCHEMA_COMMENT.search(content)):
                self._schema_comment = comment[0].decode(errors="replace") + "\n"
            data = (
                parse_yaml(file, content, limits.CATALOG_BYTES) if is_yaml(file) else parse_json(file, content)
            ).data
        except InputError as error:
            self.fault = error
        self._earlier: dict[str, Any] = typed(data) if isinstance(data, dict) else {}
        meta = self._earlier.get("_meta")
        self._meta: dict[str, Any] = meta if isinstance(meta, dict) else {}

    @property
    def arguments(self) -> list[str]:
        """The import that made the file, with paths from its folder. Empty where that is not known."""
        stored = self._meta.get("import")
        return list(map(str, stored)) if isinstance(stored, list) else []

    @property
    def typed_services(self) -> dict[str, Any]:
        """What the file holds, unless an importer wrote it."""
        services = self._earlier.get("services")
        return services if isinstance(services, dict) and not self._meta.get("importer") else {}

    @property
    def _imported(self) -> dict[str, Tree]:
        services = Tree(self._earlier.get("services") if self._meta.get("importer") else None)
        return {slug: services.at(slug) for slug in services.mapping() if services.has(slug) and not unsafe_slug(slug)}

    def following(self, request: Request) -> Request:
        """The request, with what the importer must know of the catalog as it is."""
        entries = self._imported.items()
        deployments = ((slug, here) for slug, entry in entries for here in deployments_of(entry))
        return replace(
            request,
            rules=rules_for(self.file, request.rules_file),
            slugs={entry.text("origin"): slug for slug, entry in entries},
            formerly={slug: entry.texts("formerly") for slug, entry in entries if entry.texts("formerly")},
            uninspected=frozenset(slug for slug, each in (*entries, *deployments) if each.text("not_inspected")),
        )

    def path_to(self, source: Path) -> str:
        """The way from the file to what it is imported from, where that is the same in every clone."""
        source, folder = source.resolve(), self.file.resolve().parent
        # The first import may be what makes the folder, and may come before `git init`.
        existing = [each for each in (folder, *folder.parents) if each.is_dir()]
        project = next((each for each in existing if (each / "mkdocs.yml").is_file()), folder)
        if not folder.is_relative_to(source) and not source.is_relative_to(repository_root(existing[0]) or project):
            return ""
        path = Path(os.path.relpath(source, folder)).as_posix()
        return f"./{path}" if path.startswith("-") else path

    def refuse_to_lose(self, importer: str) -> None:
        writer = self._meta.get("importer")
        if self.fault and self.file.exists():
            raise Refusal(f"{self.fault}\nMend {self.file.name} to keep its slugs, or use --force to replace it.")
        if self.file.exists() and writer != importer and self._earlier.get("services") not in ({}, []):
            maker = f"was imported from {writer}" if writer else "was not written by an importer"
            raise Refusal(f"{self.file.name} {maker}. Use --force to replace it, or --output to write elsewhere.")

    def write(self, imported: Imported, importer: str, arguments: list[str], request: Request) -> None:
        refuse_stray_link(self.file.parent / SCHEMA_FOLDER)
        files = self.files(imported, importer, arguments, request)
        change_files(self.file.parent, dict.fromkeys(self._earlier_files()) | files)

    def files(self, imported: Imported, importer: str, arguments: list[str], request: Request) -> dict[str, bytes]:
        """By path from the catalog's folder."""
        meta: dict[str, Any] = {"schema_version": SCHEMA_VERSION, "importer": importer}
        meta |= {"import": arguments} if arguments else {}
        meta |= self._whence(request.path.resolve(), importer, imported) if not request.clone else {}
        meta |= {"unowned_digests": imported.unowned} if imported.unowned else {}
        meta |= {"files": sorted(imported.files)} if imported.files else {}
        pointer = {"$schema": self._earlier["$schema"]} if "$schema" in self._earlier else {}
        services = dict(sorted(imported.services.items()))
        catalog = self._text(pointer | {"_meta": meta, "services": services} | without_empty(imported.head))
        texts = imported.files | {self.file.name: self._schema_comment + catalog}
        return {path: text.encode() for path, text in texts.items()}

    def _whence(self, source: Path, importer: str, imported: Imported) -> dict[str, Any]:
        """What links to the source need, wherever the catalog is kept."""
        folder = source if source.is_dir() else source.parent
        root, url = repository_root(folder), web_url(git(folder, "remote", "get-url", "origin"))
        here = next(each for each in self.file.resolve().parents if each.is_dir())
        is_elsewhere = root != repository_root(here)
        commit = url and is_elsewhere and git(folder, "rev-parse", "HEAD")
        below = root and folder != root and importer != "backstage" and folder.relative_to(root).as_posix()
        owners = {}
        if root and is_elsewhere:
            owners = owner_files_in(root, url, below or "", imported.services, imported.diagnostics)
        return without_empty({"repository": url, "commit": commit, "folder": below, **owners})

    def staleness(self, imported: Imported, importer: str, request: Request) -> Iterator[str]:
        """The lines of a diff from the file to what an import would write."""
        earlier = migrated(self._earlier).get("services")
        stored = self._text({"services": earlier or {}}).splitlines()
        fresh = self._text({"services": dict(sorted(imported.services.items()))}).splitlines()
        if earlier != imported.services:
            yield from difflib.unified_diff(stored, fresh, self.file.name, "imported now", lineterm="")
        if self._meta.get("unowned_digests", {}) != imported.unowned:
            yield "The objects that belong to no service differ"
        if not request.clone:
            whence = self._whence(request.path.resolve(), importer, imported)
            now, then = _owner_rules(whence), _owner_rules(self._meta)
            yield from (f"{name} differs" for name in now | then if now.get(name) != then.get(name))
        for key, value in imported.head.items():
            yield from [f"{key} differs"] * ((self._earlier.get(key) or None) != (value or None))
        for path, text in sorted(imported.files.items()):
            file = self.file.parent / path
            if not file.is_file() or file.read_bytes().splitlines() != text.encode().splitlines():
                yield f"{path} differs"

    def _earlier_files(self) -> list[str]:
        """The list comes from a file that anyone may have edited, so it counts only inside our own folder."""
        listed = self._meta.get("files")
        paths = map(str, listed) if isinstance(listed, list) else ()
        return [path for path in paths if re.fullmatch(rf"{SCHEMA_FOLDER}/\w[\w.-]*\.json", path)]

    def _text(self, data: dict[str, Any]) -> str:
        text = json.dumps(data, indent=2, ensure_ascii=False) + "\n"
        return yaml.safe_dump(json.loads(text), sort_keys=False, allow_unicode=True) if is_yaml(self.file) else text
