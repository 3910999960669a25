"""Writes the files that need no theme, on other cores while MkDocs writes the pages."""

from collections.abc import Generator
from pathlib import Path

from ...site.building import Site
from ...workers import parallel_map


def start_writing(site: Site, folder: Path) -> Generator[None, None, None]:
    """The writing is done once the result is exhausted."""

    def write(path: str) -> None:
        content = site.files[path]() if path in site.files else [site.output(site.served_markdown[path]).markdown]
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("wb") as file:
            file.writelines(content)

    # The quick ones go first, since it takes a first result to start the workers.
    paths = [*site.served_markdown, *site.files]
    results = parallel_map(write, paths[:16] + paths[16:][::-1], "Writing packs")
    next(results, None)
    return results
