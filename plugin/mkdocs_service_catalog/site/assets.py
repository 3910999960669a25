"""The style sheets and scripts, with the user's overrides."""

from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from ..loading.document import decoding

# Each group is published as one file: under instant navigation, Material runs scripts in the order that they arrive.
_COMMON_SCRIPTS = ("secrets.js", "labels.js", "controls.js")
ONCALL_SCRIPTS = (*_COMMON_SCRIPTS, "notification.js", "pasted.js", "share.js", "lookup.js", "triage.js", "oncall.js")
RUNBOOK_SCRIPTS = (
    *_COMMON_SCRIPTS,
    "offer.js",
    "commands.js",
    "ticks.js",
    "environment.js",
    "steps.js",
    "runbook.js",
)
PACK_SCRIPTS = ("pack_steps.js", *ONCALL_SCRIPTS, *RUNBOOK_SCRIPTS[len(_COMMON_SCRIPTS) :], "pack.js")
MAP_SCRIPTS = ("map_graph.js", "map_layout.js", "map_view.js", "map.js")
EARLY_SCRIPT = "highlights.js"
"""It is written into every page, and is also in `theme.js` for a site that forbids inline scripts."""
_THEME_SCRIPTS = (EARLY_SCRIPT, "fitting.js", "ask.js", "theme.js")
STYLES = ("catalog.css", "runbook.css", "oncall.css")


class Assets:
    def __init__(self, folders: Sequence[Path]) -> None:
        """Where folders have the same file, the first wins."""
        self._files = {
            file.relative_to(folder / "assets").as_posix(): file
            for folder in reversed(folders)
            for file in sorted((folder / "assets").rglob("[!.]*"))
            if file.is_file()
        }

    def published(self) -> dict[str, str | Path]:
        alone = {
            name: file
            for name, file in self._files.items()
            if name not in (*PACK_SCRIPTS, *MAP_SCRIPTS, *_THEME_SCRIPTS)
        }
        return {
            "runbook.bundle.js": self.joined(*RUNBOOK_SCRIPTS),
            "map.bundle.js": self.joined(*MAP_SCRIPTS),
            **alone,
            "theme.js": self.joined(*_THEME_SCRIPTS),
        }

    def joined(self, *names: str) -> Markup:
        # An override may end without a semicolon, and the next script starts with a bracket.
        between = "\n;" if names[0].endswith(".js") else "\n"
        return Markup(between.join(_text_of(self._files[name]) for name in names))


def _text_of(asset: Path) -> str:
    with decoding(asset.resolve()):
        return asset.read_text("utf-8-sig")
