"""Tells which sources are this repository."""

import re

from ....model.secrets import public_url
from ...checkout import Checkout
from ...render.boundary import NotInspected


def address_of(url: str) -> str:
    """The same for every way to spell one repository."""
    bare = re.sub(r"^(?:[\w+]+://)?(?:[^/@]*@)?", "", url.strip().lower())
    return re.sub(r":(?:\d+/)?/*", "/", bare, count=1).rstrip("/").removesuffix(".git")


class Own:
    def __init__(self, checkout: Checkout, named: list[str]) -> None:
        self._addresses = set(map(address_of, [*checkout.remotes, *named]))
        self._revisions = {"", "HEAD", *checkout.branches}

    def problem_with(self, url: str, revision: str) -> str:
        """Why the working tree is not that source, if it is not."""
        shown = public_url(url)
        if address_of(url) not in self._addresses:
            return f"It reads another repository, {shown}. If that is this one, import with --own-source {shown}."
        if revision.removeprefix("refs/heads/") not in self._revisions:
            return (
                f"It reads the revision {revision}. If this checkout stands for that, import with --branch {revision}."
            )
        return ""

    def require(self, url: str, revision: str) -> None:
        if problem := self.problem_with(url, revision):
            raise NotInspected(problem)
