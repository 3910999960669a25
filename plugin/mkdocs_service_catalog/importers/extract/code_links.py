"""Where a service's code is, by its annotations or its own chart."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from ...loading.repository import code_address
from ...model.tree import Tree
from ..checkout import Checkout
from ..found import Applied, Environment, Found, by_origin, everywhere, name_in
from ..imported import Entry, Origin
from ..manifest import readable_in
from ..tracing.tracer import Tracer
from .own_files import inputs_of, is_named_for, is_shared, users_of
from .pods import running_in
from .written import cited

_KEYS = {
    "org.opencontainers.image.source": "",
    "backstage.io/source-location": "",
    "a8r.io/repository": "",
    "github.com/project-slug": "https://github.com/",
    "gitlab.com/project-slug": "https://gitlab.com/",
}
"""Each with what its value is a path below."""
_FORGE = re.compile(r"(?:git|github|gitlab|gitea|forgejo|bitbucket|codeberg|code)\..+|dev\.azure\.com")
_OF_DEPLOYMENTS = (".yaml", ".yml", ".json", ".tpl", ".gotmpl", ".txt", ".md", ".lock", ".tgz", ".env", ".conf", ".sh")


class _Link(NamedTuple):
    url: str
    file: str = ""
    key: str = ""


def marked_code(marks: Mapping[str, str], remote: str = "") -> Iterator[tuple[str, str]]:
    """The keys among labels or annotations that name code, each with its address. A slug names no host."""
    home = urlsplit(code_address(remote))
    for key, start in _KEYS.items():
        if text := marks.get(key, "").strip():
            if start and (instance := marks.get("gitlab.com/instance")) and "gitlab" in key:
                start = f"https://{instance}/"
            elif start and key.partition(".")[0] in home.netloc:
                start = f"{home.scheme}://{home.netloc}/"
            if url := code_address(text if "://" in text or "/" not in text else start + text):
                yield key, url


def add_code_links(
    entries: Mapping[str, Entry],
    environments: Mapping[str, Environment],
    slugs: Mapping[Origin, str],
    tracers: Mapping[str, Tracer],
    checkout: Checkout,
) -> None:
    """What a rule has read from its values comes first, then annotations, and then its chart."""
    finder = _Finder(environments, checkout)
    for origin, each in by_origin(environments).items():
        entry, places = entries[slugs[origin]], [(tracers[name], found) for name, found in each.items()]
        stated = (_Link(code_address(found.facts.get("code_url", ""))) for _, found in places)
        marked = (link for tracer, found in places for link in finder.marked(origin, found, tracer))
        charted = (link for _, found in places for link in finder.charted(origin, found))
        entry.pop("code_url", None)
        if link := next((link for links in (stated, marked, charted) for link in links if link.url), None):
            entry["code_url"] = link.url
            if link.file:
                entry.setdefault("written", []).append({"file": link.file, "keys": {"code_url": link.key}})


class _Finder:
    def __init__(self, environments: Mapping[str, Environment], checkout: Checkout) -> None:
        self._checkout, self._users = checkout, users_of(environments)
        self._homes = {_bare(url) for url in map(code_address, checkout.remotes) if url}
        self._chart, self._is_code = cache(self._chart_in), cache(self._leads_to_code)
        self._marks: defaultdict[Found, list[tuple[Applied, str, str, str]]] = defaultdict(list)
        self._bearers: defaultdict[tuple[Path | None, str], set[Origin]] = defaultdict(set)
        self._installers: defaultdict[str, set[Origin]] = defaultdict(set)
        """By the name of a chart."""
        for origin, found in everywhere(environments):
            for applied in filter(None, [found.declared, *found.applied]):
                if applied.chart:
                    self._installers[applied.chart.name].add(origin)
                for key, text, url in self._marks_of(applied):
                    self._marks[found].append((applied, key, text, url))
                    self._bearers[applied.file, text].add(origin)

    def marked(self, origin: Origin, found: Found, tracer: Tracer) -> Iterator[_Link]:
        """Its declaration speaks before its workloads, and those before the rest. A CRD names its operator's code."""
        ranks: dict[int, dict[str, _Link]] = {}
        for applied, key, text, url in self._marks.get(found, ()):
            if not self._is_of_shared_file(applied, text):
                rank = 0 if applied is found.declared else 1 if running_in(applied) else 2
                place = cited(tracer.value(applied, [key], text))
                # What no file here gives to a chart of many services is that chart's own default.
                is_default = not place and applied.chart and len(self._installers[applied.chart.name]) > 1
                if not is_default or _is_named_after(url, origin.name):
                    link = _Link(url, place.get("file", ""), place.get("key", ""))
                    ranks.setdefault(rank, {}).setdefault(url, link)
        if ranks:
            links = ranks[min(ranks)]
            # Of several programs in one service, none stands for it unless it has its name.
            yield from (link for url, link in links.items() if len(links) == 1 or _is_named_after(url, origin.name))

    def _marks_of(self, applied: Applied) -> Iterator[tuple[str, str, str]]:
        """The first on the object and the first on its pods, as its key, its text and its address."""
        manifest = applied.manifest
        if manifest.kind == "CustomResourceDefinition":
            return
        job = manifest.spec.at("jobTemplate", "spec")
        for head in (manifest.at("metadata"), (job if job.has() else manifest.spec).at("template", "metadata")):
            marks = head.mapping("labels") | head.mapping("annotations")
            if not _KEYS.keys().isdisjoint(marks):
                remote = next(iter(self._checkout.remotes), "")
                found = [pair for pair in marked_code(marks, remote) if self._is_code(pair[1])]
                yield from ((key, marks[key], url) for key, url in found[:1])

    def _is_of_shared_file(self, applied: Applied, text: str) -> bool:
        """Whether a base or a chart spells it out once for many services. Then it is about that base or chart."""
        for folder in (each for each in applied.inputs if isinstance(each, Path) and self._chart(each).has()):
            files = filter(None, (applied.file, folder / "Chart.yaml", folder / "values.yaml"))
            if is_shared(self._name_of(folder), self._users.get(folder, ())):
                return any(text.encode() in self._content(file) for file in files)
        bearers = self._bearers[applied.file, text]
        if not applied.file or not is_shared(self._name_of(applied.file.parent), bearers):
            return False
        # A file that holds several services may name one repository for each.
        return 0 < self._content(applied.file).count(text.encode()) < len(bearers)

    def charted(self, origin: Origin, found: Found) -> Iterator[_Link]:
        charts = {a.chart.name: a.chart.about for a in found.applied if a.chart and a.chart.about.has()}
        folders = {self._chart(path).text("name"): path for path in inputs_of(found) if self._chart(path).has()}
        for name, chart in charts.items():
            users = self._users[folders[name]] if name in folders else self._installers[name]
            is_named = name == origin.name or all(is_named_for(user.name, name) for user in users)
            if not is_named and not (name in folders and len(users) == 1 and len(charts) == 1):
                continue
            file = f"{self._name_of(folders[name])}/Chart.yaml".removeprefix("./") if name in folders else ""
            sources = map(code_address, chart.texts("sources") or [chart.text("sources")])
            links = [_Link(url, file, "sources") for url in sources if url]
            # A home page is more often a manual or a product's site.
            if self._is_on_a_forge(home := code_address(chart.text("home"))):
                links.append(_Link(home, file, "home"))
            links = [link for link in links if self._is_code(link.url)]
            yield from sorted(
                links, key=lambda link: (_holds_charts(link.url), not _is_named_after(link.url, origin.name))
            )

    def _is_on_a_forge(self, url: str) -> bool:
        host = _bare(url).partition("/")[0]
        return bool(_FORGE.fullmatch(host)) or any(home.startswith(f"{host}/") for home in self._homes)

    def _leads_to_code(self, url: str) -> bool:
        """A link to this repository is, only where it leads to a folder that holds more than what is deployed."""
        bare = _bare(url)
        home = next((home for home in self._homes if f"{bare}/".startswith(f"{home}/")), None)
        if home is None:
            return "/" in bare
        parts = url.split("/")[len(home.split("/")) + 2 :]
        folders = ("/".join(parts[start:]) + "/" for start in range(2, len(parts)))
        return any(_holds_code(file for file in self._checkout.files if file.startswith(f)) for f in folders)

    def _chart_in(self, folder: Path) -> Tree:
        return next(readable_in(self._content(folder / "Chart.yaml")), Tree(None))

    def _content(self, file: Path) -> bytes:
        return self._checkout.content(name_in(self._checkout.root, file))

    def _name_of(self, path: Path) -> str:
        return name_in(self._checkout.root, path) or path.name


def _bare(url: str) -> str:
    return url.partition("://")[2].casefold().removeprefix("www.")


def _holds_code(files: Iterable[str]) -> bool:
    names = (file.rpartition("/")[2] for file in files)
    return any(not n.startswith(".") and "." in n and not n.endswith(_OF_DEPLOYMENTS) for n in names)


def _repository_name(url: str) -> str:
    parts = _bare(url).split("/")[1:]
    ends = [index for index, part in enumerate(parts) if part in ("-", "tree", "blob", "src") and index > 1]
    return parts[ends[0] - 1 if ends else -1]


def _is_named_after(url: str, name: str) -> bool:
    return is_named_for(_repository_name(url), name) or is_named_for(name, _repository_name(url))


def _holds_charts(url: str) -> bool:
    return not {"helm", "chart", "charts"}.isdisjoint(_repository_name(url).split("-"))
