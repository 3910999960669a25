"""Real insights files, multiplied. Each copy is reworded, so that no text is worked on once for all its copies."""

import re
from pathlib import Path
from random import Random
from typing import Any

import yaml

from benchmarks.catalog import Service
from benchmarks.insights import Insights, Runbook

_WORD = re.compile(r"(?<!\S)[a-z]{2,}(?!\S)")
_NAMESPACE = re.compile(r"(?<= -n )[\w-]+")


class RealProse:
    def __init__(self, folder: Path) -> None:
        files = {file.stem: yaml.safe_load(file.read_bytes()) for file in sorted(folder.glob("*.yaml"))}
        # The baseline's page knows only a list of runbooks.
        self._files = {slug: each for slug, each in files.items() if not isinstance(each.get("operations"), dict)}
        if not self._files:
            raise ValueError(f"{folder} has no insights files")

    def __call__(self, service: Service, seed: int) -> Insights:
        """Only the fields that the baseline shows too."""
        slug, team = service["slug"], service["namespace"]
        original, written = Random(f"{seed}/{slug}").choice(list(self._files.items()))

        def prose(text: str | None) -> str:
            return _WORD.sub(lambda word: f"{word[0]} {slug}", text or "", count=1)

        def runbook(real: dict[str, Any]) -> Runbook:
            steps = [_NAMESPACE.sub(slug, step.replace(original, slug)) for step in real.get("steps", [])]
            return Runbook(scenario=prose(real["scenario"]), symptoms=prose(real.get("symptoms")), steps=steps)

        return Insights(
            owner=f"team-{team}",
            contact=f"{team}-oncall@example.com",
            tags=[],
            intro=prose(written.get("intro")),
            purpose=prose(written.get("purpose")),
            purpose_rationale=prose(written.get("purpose_rationale")),
            features=[{key: prose(text) for key, text in row.items()} for row in written.get("features") or []],
            architecture_diagrams=written.get("architecture_diagrams") or [],
            operations=list(map(runbook, written.get("operations") or [])),
        )
