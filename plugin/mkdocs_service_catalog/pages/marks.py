"""What changes with every commit goes into a page last, so that documents and what is made of them can be kept."""

from dataclasses import dataclass
from string import hexdigits
from urllib.parse import quote

from ..loading.stamp import Stamp

_START = "5c0a7a109d0c"
STAMP_MARK = f"{_START}stamp"


def commit_mark(catalog: int) -> str:
    """Stands in a URL for the commit of one of the catalogs. No quoting changes it."""
    return f"{_START}commit{catalog}x"


@dataclass(frozen=True)
class Marks:
    stamp: Stamp
    commits: tuple[str, ...]
    """By catalog. Where no commit is known, the branch."""

    def filled(self, text: bytes, stamp: str) -> bytes:
        """`stamp` is the stamp as this output writes it."""
        values = {STAMP_MARK: stamp, **{commit_mark(n): quote(commit) for n, commit in enumerate(self.commits)}}
        for number in (number for number, commit in enumerate(self.commits) if commit.strip(hexdigits)):
            # Azure DevOps must be told that it is a branch.
            text = text.replace(f"=GC{commit_mark(number)}".encode(), f"=GB{commit_mark(number)}".encode())
        for mark, value in values.items():
            text = text.replace(mark.encode(), value.encode())
        return text
