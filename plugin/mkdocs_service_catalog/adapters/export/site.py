"""The site as the files of a folder, which is or lies in a docs folder."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from ...site.building import Site
from ...site.llms import LLMS
from ...site.plan import Host, HostFile, host_in
from ...urls import PICTURES, Layout
from ...workers import parallel_map
from .document import NOTICE, document
from .folder import Folder


def place_of(target: Path, docs: Path) -> tuple[Path, str]:
    """The docs folder that the target belongs to, and its path in there."""
    for inner, outer in ((target.resolve(), docs.resolve()), (target.absolute(), docs.absolute())):
        if outer in inner.parents and ".." not in inner.parts:
            return docs, inner.relative_to(outer).as_posix()
    return target, ""


def release_home(folder: Folder, name: str) -> None:
    """A home page without our notice has been replaced by the user's own, which takes precedence."""
    file = folder.path / name
    if file.is_file() and NOTICE.encode() not in file.read_bytes():
        folder.written.pop(name, None)


def host_around(folder: Folder, docs: Path, below: str, site: Host) -> Host:
    """The user's files, without those of the last export."""
    ours = {f"{below}/{name}".lstrip("/") for name in folder.written}
    layout = Layout("", site.directory_urls, {})
    files = {}
    for source, found in host_in(docs).files.items():
        if source not in ours:
            url = layout.url_of(source)
            files[source] = HostFile(url, found.destination if site.directory_urls else unquote(url), found.file)
    return replace(site, files=files, gives_way=False)


def themed_files(site: Site, *, attr_list: bool) -> dict[str, bytes]:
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


def plain_files(site: Site) -> dict[str, bytes]:
    """For assistants and scripts."""
    paths = [site.layout.path(site.layout.at(name)) for name in (LLMS, "catalog.json")]
    paths += (path for path in site.files if path.startswith(site.layout.path(PICTURES)))
    pages = {path: site.output(folder).markdown for path, folder in site.markdown.items()}
    return pages | {path: b"".join(site.files[path]()) for path in paths}
