"""The site as the files of a folder, which is or lies in a docs folder."""

import posixpath
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from ...checks.review import review
from ...model.options import Options
from ...site.building import Site
from ...site.llms import LLMS
from ...site.plan import Host, HostFile, Plan, host_in
from ...urls import PICTURES, Layout
from ...workers import parallel_map
from .document import NOTICE, document
from .folder import Folder, in_the_way


class Export:
    def __init__(self, target: Path, options: Options, host: Host, *, is_plain: bool) -> None:
        self._folder, self._is_plain = Folder(target), is_plain
        docs, self._below = _place_of(target, options.docs or Path("docs"))
        self._release_home(posixpath.join("" if self._below else options.prefix, "index.md"))
        # Plain files lead to each other wherever they are, and not to the site.
        site_url = "" if is_plain else host.site_url
        host = replace(host, files=self._users_files(docs, host), gives_way=False, site_url=site_url)
        self.plan = Plan(review(replace(options, docs=docs, prefix=self._below or options.prefix)), host)

    def write(self, *, attr_list: bool) -> int:
        """Returns the number of pages."""
        self._keep_addresses_of_services()
        site = Site(self.plan)
        site.render_all()
        files = _plain_files(site) if self._is_plain else _themed_files(site, attr_list=attr_list)
        self._folder.update({path.removeprefix(f"{self._below}/"): content for path, content in files.items()})
        return len(site.markdown if self._is_plain else self.plan.pages)

    def _release_home(self, name: str) -> None:
        """A home page without our notice has been replaced by the user's own, which takes precedence."""
        file = self._folder.path / name
        if file.is_file() and NOTICE.encode() not in file.read_bytes():
            self._folder.written.pop(name, None)

    def _users_files(self, docs: Path, host: Host) -> dict[str, HostFile]:
        ours = {f"{self._below}/{name}".lstrip("/") for name in self._folder.written}
        layout = Layout("", host.directory_urls, {})
        files = {}
        for source, found in host_in(docs).files.items():
            if source not in ours:
                url = layout.url_of(source)
                files[source] = HostFile(url, found.destination if host.directory_urls else unquote(url), found.file)
        return files

    def _keep_addresses_of_services(self) -> None:
        """An export whose manifest is lost looks like the user's files. Moving aside would double every page."""
        layout = self.plan.layout
        wanted = {layout.path(name, "index.html").casefold() for name in layout.moved if name.startswith("services/")}
        if taken := [each.file for each in self.plan.host.files.values() if each.destination.casefold() in wanted]:
            raise in_the_way(f"{file} has the address of a service, and the export did not write it." for file in taken)


def _place_of(target: Path, docs: Path) -> tuple[Path, str]:
    """The docs folder that the target belongs to, and its path in there."""
    for inner, outer in ((target.resolve(), docs.resolve()), (target.absolute(), docs.absolute())):
        if outer in inner.parents and ".." not in inner.parts:
            return docs, inner.relative_to(outer).as_posix()
    return target, ""


def _themed_files(site: Site, *, attr_list: bool) -> dict[str, bytes]:
    """For a generator to build, by path in the docs folder. It leaves no Markdown for `llms.txt` to name."""

    def page(folder: str) -> bytes:
        return document(site.output(folder), site.plan.host.dialect, attr_list=attr_list).encode()

    folders, llms = list(site.plan.pages), site.layout.path(site.layout.at(LLMS))
    pages = zip(map(site.layout.source, folders), parallel_map(page, folders, "Exporting"), strict=True)
    files = {path: b"".join(content()) for path, content in site.files.items() if path != llms}
    assets = {
        path: each.read_bytes() if isinstance(each, Path) else each.encode() for path, each in site.assets.items()
    }
    return dict(pages) | files | assets


def _plain_files(site: Site) -> dict[str, bytes]:
    """For assistants and scripts."""
    paths = [site.layout.path(site.layout.at(name)) for name in (LLMS, "catalog.json")]
    paths += (path for path in site.files if path.startswith(site.layout.path(PICTURES)))
    pages = {path: site.output(folder).markdown for path, folder in site.markdown.items()}
    return pages | {path: b"".join(site.files[path]()) for path in paths}
