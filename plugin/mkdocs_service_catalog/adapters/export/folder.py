"""The folder that an export shares with the user's own files, and the manifest that tells them apart."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from ...folders import Refusal, change_files

MANIFEST = ".service-catalog-export.json"


def exported_in(docs: Path | None) -> set[Path]:
    """The files that exports have written anywhere in a docs folder."""
    manifests = docs.rglob(MANIFEST) if docs else ()
    return {manifest.parent / name for manifest in manifests for name in _read_manifest(manifest)}


def in_the_way(problems: Iterable[str]) -> Refusal:
    return Refusal("\n".join([*sorted(problems), "Nothing was written. Move or delete what is named above."]))


class Folder:
    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_dir():
            raise Refusal(f"{path} is not a folder.")
        self.path = path
        self.written = _read_manifest(path / MANIFEST)
        """By path, the digest of each file of the last export. After a killed one, each that it may have."""

    def update(self, files: Mapping[str, bytes]) -> None:
        """Makes `files` the export, or changes nothing."""
        if problems := {problem for name in {*files, *self.written} if (problem := self._obstacle(name))}:
            raise in_the_way(problems)
        digests = {name: _digest(files[name]) for name in sorted(files)}
        wanted = {**files, MANIFEST: _manifest(digests)}
        # Files that stay the same are not touched, which spares a watching generator the work.
        changes: dict[str, bytes | None] = dict.fromkeys(self.written.keys() - files.keys())
        for name, content in wanted.items():
            file = self.path / name
            if not file.exists() or file.read_bytes() != content:
                changes[name] = content
        either = self.written | {name: [*self.written.get(name, ()), digests[name]] for name in digests}
        change_files(self.path, changes, meanwhile=_manifest(either) if MANIFEST in changes else None)

    def _obstacle(self, name: str) -> str | None:
        file = self.path
        for part in name.split("/"):
            if file.exists() and not file.is_dir():
                return f"{file} is a file, where the export needs a folder."
            file /= part
            if file.is_symlink():
                return f"{file} is a symbolic link, which the export does not follow."
        if not file.exists():
            return None
        if name not in self.written or not file.is_file():
            return f"{file} is in the way, and the export did not write it."
        if _digest(file.read_bytes()) not in self.written[name]:
            return f"{file} was edited after the export wrote it."
        return None


def _digest(content: bytes) -> str:
    """A checkout that converts line ends is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _manifest(files: Mapping[str, str | list[str]]) -> bytes:
    return (json.dumps({"files": files}, indent=2) + "\n").encode()


def _read_manifest(file: Path) -> dict[str, list[str]]:
    if file.is_symlink():
        raise Refusal(f"{file} is a symbolic link, which the export does not follow.")
    if not file.exists():
        return {}
    try:
        files = json.loads(file.read_bytes())["files"]
    except (ValueError, LookupError, TypeError, RecursionError):
        files = None
    if not isinstance(files, dict) or not all(map(_is_inside, files)):
        raise Refusal(f"{file} is damaged. Restore it, or delete it together with the exported files.")
    return {name: digests if isinstance(digests, list) else [digests] for name, digests in files.items()}


def _is_inside(name: str) -> bool:
    """Anyone can commit a manifest. It must not lead out of the folder, or into `.git`."""
    is_plain = name.isprintable() and not {"\\", ":"} & set(name) and name == PurePosixPath(name).as_posix()
    return is_plain and all(part and not part.startswith(".") for part in name.split("/"))
