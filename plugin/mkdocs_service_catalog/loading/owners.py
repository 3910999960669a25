"""What the CODEOWNERS file of each catalog's repository says of its services."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ..diagnostics import Diagnostic, InputError, Location, finding
from ..model.platform import Catalog, CodeOwned, Service
from .beside import Beside
from .code_owners import Rules, forge_by_files, forge_of, places, text_of
from .git import git


class Owners:
    def __init__(self, catalogs: Sequence[Catalog], beside: Beside) -> None:
        self._catalogs, self._beside = {catalog.file: catalog for catalog in catalogs}, beside
        self._rules = cache(self._rules_of)
        self.diagnostics: list[Diagnostic] = []

    def of(self, service: Service) -> CodeOwned | None:
        """Production's files speak first, as those of another environment are often left open to everyone."""
        names = service.deployed_in(list(service.environments))
        production = filter(self._beside.options.is_production, names)
        sources = [service.facts_in(name).source for name in (*production, "", *names)]
        return next(filter(None, (self._of_source(service, source) for source in dict.fromkeys(sources))), None)

    def _of_source(self, service: Service, source: str) -> CodeOwned | None:
        catalog = self._catalogs[service.in_catalog.file]
        if not source or "://" in source or not (known := self._rules(catalog.file)):
            return None
        rules, name, top = known
        path = Path(catalog.meta.folder, source.lstrip("/"))
        if top and not (top / path).exists():
            return None
        # Rules are about files, so a folder is asked about as a manifest in it that no rule singles out.
        asked = (path if path.suffix in (".yaml", ".yml", ".json") else path / "_.yaml").as_posix()
        match = rules.of(asked)
        for line in rules.lines_for(asked) if rules.faults and not match else ():
            if top and line in rules.faults:
                message = f"{service.slug} has no owner. {rules.faults[line]}"
                self.diagnostics.append(finding("unread-owner", Location(top / name, line), message, service.slug))
        return match and CodeOwned(match.handles[0], match.handles, name, match.line)

    def _holds(self, file: Path) -> bool:
        try:
            return self._beside.content(file) is not None
        except InputError:
            return False

    def _rules_of(self, catalog: Path) -> tuple[Rules, str, Path | None] | None:
        """With the path of their file, and the top of its repository if that is here."""
        meta = self._catalogs[catalog].meta
        for name, stored in meta.code_owners.items():
            return Rules(stored, name, meta.repository, meta.forge), name, None
        if meta.commit:
            return None
        top = self._beside.top_of(catalog.resolve().parent)
        remote = self._beside.options.source_url or meta.repository or git(top, "remote", "get-url", "origin")
        forge = forge_by_files(remote, lambda name: self._holds(top / name))
        for name in places(forge or forge_of(remote)):
            try:
                if (content := self._beside.content(top / name)) is None:
                    continue
                rules = Rules(text_of(top / name, content), name, remote, forge)
            except InputError as error:
                self.diagnostics += error.diagnostics
                continue
            self.diagnostics += (finding("unread-file", Location(top / name, n), m) for n, m in rules.faults.items())
            return rules, name, top
        return None
