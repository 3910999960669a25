"""Guesses the folders that clusters start from."""

import os
import re
from pathlib import Path

from ....loading.edge import Edge

_KUSTOMIZATION = re.compile(rb"apiVersion:\s*[\"']?kustomize\.toolkit\.fluxcd\.io/")
_PATH = re.compile(rb"(?:^\s+|[{,]\s*)path:\s*[\"']?([\w./-]+)", re.MULTILINE)


def likely_entries(repository: Path) -> list[str]:
    """Folders that were bootstrapped, else the topmost that hold Flux Kustomizations and that none of them names."""
    bootstrapped, holding, named = set[Path](), set[Path](), set[Path]()
    edge = Edge(repository)
    for parent, folders, files in os.walk(repository):
        folders[:] = [n for n in folders if n[0] != "." and n != "node_modules" and edge.holds(Path(parent, n))]
        folder = Path(parent).relative_to(repository)
        for file in (Path(parent, name) for name in files if name.endswith((".yaml", ".yml"))):
            if file.name == "gotk-sync.yaml":
                bootstrapped.add(folder.parent)
            elif file.is_file() and edge.holds(file) and _KUSTOMIZATION.search(content := file.read_bytes()):
                holding.add(folder)
                paths = {Path(os.fsdecode(path).lstrip("/")) for path in _PATH.findall(content)}
                named.update(path for path in paths if not folder.is_relative_to(path))
    free = {folder for folder in holding if named.isdisjoint([folder, *folder.parents])}
    topmost = {folder for folder in free if free.isdisjoint(folder.parents)}
    return sorted(folder.as_posix() for folder in bootstrapped or topmost)
