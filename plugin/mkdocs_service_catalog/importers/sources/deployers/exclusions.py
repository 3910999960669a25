"""What Flux leaves out when it packs a repository."""

import posixpath
import re
from collections.abc import Mapping

from pathspec import GitIgnoreSpec

IGNORE_FILE = ".sourceignore"
DEFAULTS = (
    "*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip "
    ".github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml "
    "codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml"
).split()
"""They hold only while there is no pattern at all, in any folder or in the source."""


class Exclusions:
    def __init__(self, ignore_files: Mapping[str, str], of_source: str) -> None:
        """Takes the text of each `.sourceignore` by its path, and the source's `ignore`."""
        rules = [(posixpath.dirname(name), text) for name, text in ignore_files.items()]
        rules = [*sorted(rules), ("", of_source)]
        self.are_defaults = not any(re.search(r"(?m)^(?!#).*\S", text) for _, text in rules)
        rules = [("", "\n".join(DEFAULTS))] if self.are_defaults else rules
        self._rules = [(f"{base}/".lstrip("/"), GitIgnoreSpec.from_lines(text.splitlines())) for base, text in rules]

    def cover(self, name: str) -> bool:
        """The last pattern that matches decides."""
        verdicts = (
            spec.check_file(name.removeprefix(base)).include
            for base, spec in reversed(self._rules)
            if name.startswith(base)
        )
        return next((verdict for verdict in verdicts if verdict is not None), False)


def pattern_for(path: str) -> str:
    """Matches that path alone. A `*` in the file's own name stays a wildcard."""
    folder, name = posixpath.split(path)
    return posixpath.join("/", re.sub(r"[][*?\\]", r"\\\g<0>", folder), re.sub(r"[][?\\]", r"\\\g<0>", name))
