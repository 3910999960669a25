"""Which `repoURL` of Argo CD is this repository, and which is a person's fork of it."""

import re
from collections import Counter

from ..argocd.own import address_of
from ..deployers.declarations import ANY
from .graph import Graph, joined
from .roots import Root

_URL = re.compile(
    r"""(?im)^[ \t-]*\w*repo(?:_?url|sitory)?: *(?:&\S+ +)?["']?((?:\w+://|git@)[^\s"'#{]+)["']?\s*(?:#.*)?$"""
)
_VALUES = re.compile(r"""[-\[,] *["']?\$(\w+)/([\w./-]+)""")


class OwnAddresses:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._urls: dict[str, str] = {}
        self._votes, self._files = Counter[str](), dict[str, set[str]]()
        self._remotes = set(map(address_of, graph.survey.checkout.remotes))
        for each in graph.declarations.every_argocd:
            fixed = each.path.partition(ANY)[0].rpartition("/")[0] if ANY in each.path else each.path
            if fixed not in ("", "."):
                self._vote(each.file, each.url, is_here=(graph.survey.root / fixed).exists())
        for each in graph.declarations.generators:
            self._vote(each.file, each.url, is_here=any(link.targets for link in graph.links["argocd"][each.file]))
        for file in sorted(graph.holders["argocd"]):
            self._vote_by_values(file)
        here = [address for address, votes in self._votes.most_common() if votes > 0]
        self._forks = {a for index, a in enumerate(here) if any(self._is_fork(a, real) for real in here[:index])}
        self._here = [address for address in here if address not in self._forks]

    def _vote(self, file: str, url: str, *, is_here: bool) -> None:
        for each in self._filled(file) if ANY in url else filter(None, [url]):
            address = address_of(each)
            self._urls.setdefault(address, each)
            self._votes[address] += 1 if is_here else -1
            self._files.setdefault(file, set()).add(address)

    def _filled(self, file: str) -> list[str]:
        """What a template's address is likely to be: a remote, or the one that its values give most often."""
        chart = self._graph.chart_of(file)
        urls = _URL.findall(self._graph.texts.get(joined(chart, "values.yaml") if chart else file, ""))
        known = [url for url in urls if address_of(url) in self._remotes]
        of_git = [url for url in urls if re.search(r"\.git$|^git@|^ssh:|//git[\w.-]*/|/_git/", url)]
        return known[:1] or (of_git[:1] if len(set(map(address_of, of_git))) == 1 else [])

    def _vote_by_values(self, file: str) -> None:
        """A source with a `ref` has no path of its own. The files of values that start with its name tell."""
        named = _VALUES.findall(self._graph.texts[file])
        for source in self._graph.declarations.references.get(file, ()):
            for path in (path for name, path in named if name == source.text("ref")):
                fixed = path if path.endswith((".yaml", ".yml")) else path.rpartition("/")[0]
                if fixed:
                    self._vote(file, source.text("repoURL"), is_here=(self._graph.survey.root / fixed).exists())

    def _is_fork(self, address: str, real: str) -> bool:
        """The same name on the same host, under another owner, and far less used."""
        ours, theirs = address.split("/"), real.split("/")
        return (ours[0], ours[-1]) == (theirs[0], theirs[-1]) and self._votes[real] > self._votes[address]

    def reads_fork(self, root: Root) -> bool:
        read = {address for file in self._graph.read(root.path) for address in self._files.get(file, ())}
        return bool(read & self._forks) and read.isdisjoint(self._here)

    def beyond_remotes(self, roots: list[Root]) -> list[str]:
        """What an import of these needs as `--own-source`."""
        read = {address for root in roots for file in root.reach for address in self._files.get(file, ())}
        return [self._urls[address] for address in self._here if address in read - self._remotes]
