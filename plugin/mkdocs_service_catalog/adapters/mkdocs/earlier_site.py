"""Tells the files of an earlier build from those that someone has put among them, by the record that a build leaves."""

import os
from collections.abc import Iterator
from pathlib import Path

from ...cache import digest

SITEMAP = "sitemap.xml.gz"
"""MkDocs writes one for every site."""

_RECORD = ".service-catalog-files"


def record_files(site: Path) -> None:
    """The record is published with the site, so it holds digests, which give away no unlisted page."""
    (site / _RECORD).write_bytes(b"".join(sorted(_key(name) + b"\n" for name in _files(site))))


def added_files(site: Path, fresh: Path) -> list[str]:
    """Those that neither the earlier build nor the fresh one has written."""
    records = (folder / _RECORD for folder in (site, fresh))
    recorded = {key for record in records if record.is_file() for key in record.read_bytes().split()}
    return sorted(name for name in _files(site) if _key(name) not in recorded)


def _key(name: str) -> bytes:
    return digest(name)[:12].encode()


def _files(site: Path, below: str = "") -> Iterator[str]:
    """Without the hidden ones at the top, which a build leaves alone."""
    with os.scandir(f"{site}/{below}") as entries:
        for entry in (entry for entry in entries if (below or entry.name[0] != ".") and entry.name != ".DS_Store"):
            is_folder = entry.is_dir(follow_symlinks=False)
            yield from _files(site, f"{below}{entry.name}/") if is_folder else [below + entry.name]
