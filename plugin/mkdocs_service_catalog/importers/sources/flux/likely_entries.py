"""Guesses the folders that clusters start from."""

import os
import re
from pathlib import Path

from ...checkout import Checkout

_KUSTOMIZATION = re.compile(rb"apiVersion:\s*[\"']?kustomize\.toolkit\.fluxcd\.io/")
_PATH = re.compile(rb"^\s+path:\s*[\"']?([\w./-]+)", re.MULTILINE)


def likely_entries(checkout: Checkout) -> list[str]:
    """Folders that were bootstrapped, else the topmost that hold Flux Kustomizations and that none of them names."""
    bootstrapped, holding, named = set[Path](), set[Path](), set[Path]()
    for name in (name for name in checkout.files if name.endswith((".yaml", ".yml"))):
        folder = Path(name).parent
        if any(part.startswith(".") for part in folder.parts):
            continue
        if Path(name).name == "gotk-sync.yaml":
            bootstrapped.add(folder.parent)
        elif _KUSTOMIZATION.search(content := checkout.content(name)):
            holding.add(folder)
            paths = {Path(os.fsdecode(path).lstrip("/")) for path in _PATH.findall(content)}
            named.update(path for path in paths if not folder.is_relative_to(path))
    free = {folder for folder in holding if named.isdisjoint([folder, *folder.parents])}
    topmost = {folder for folder in free if free.isdisjoint(folder.parents)}
    return sorted(folder.as_posix() for folder in bootstrapped or topmost)
