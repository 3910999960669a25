"""About 10 kB of knowledge for a service, in the form of an insights file."""

from collections.abc import Callable
from random import Random
from typing import TypedDict

from benchmarks import words
from benchmarks.catalog import Service

_RICH_SHARE = 0.27
"""Of paragraphs. The share of all text that only the full parser reads is then that of the reference catalog."""


class Runbook(TypedDict):
    scenario: str
    symptoms: str
    steps: list[str]


class Insights(TypedDict):
    owner: str
    contact: str
    tags: list[str]
    intro: str
    purpose: str
    purpose_rationale: str
    features: list[dict[str, str]]
    architecture_diagrams: list[dict[str, str]]
    operations: list[Runbook]


Writer = Callable[[Service, int], Insights]


def invent_insights(service: Service, seed: int) -> Insights:
    """Seeded by the slug, so that each service has its own text and none has to be kept in memory."""
    return _Author(service, Random(f"{seed}/{service['slug']}")).insights()


class _Author:
    def __init__(self, service: Service, random: Random) -> None:
        self.service = service
        self.random = random

    def insights(self) -> Insights:
        team = self.service["namespace"]
        return Insights(
            owner=f"team-{team}",
            contact=f"{team}-oncall@example.com",
            tags=self.random.sample(words.ADJECTIVES[:12], 2),
            intro=f"{self.paragraph(6)}\n\n{self.paragraph(5)}",
            purpose=self.paragraph(6),
            purpose_rationale=self.paragraph(6),
            features=[self.feature() for _ in range(self.random.randint(6, 8))],
            architecture_diagrams=[self.diagram()],
            operations=[self.runbook(trouble) for trouble in self.some(words.TROUBLES, 4, 6)],
        )

    def feature(self) -> dict[str, str]:
        return {
            "feature": self.fill("{adjective} {noun} {other}").capitalize(),
            "detail": " ".join(self.paragraph(2).split()),
        }

    def diagram(self) -> dict[str, str]:
        lines = ["graph TD", self.fill('    N0["{name}"]')]
        for node in range(1, 12):
            edge = self.fill('-->|"{verb}"|')
            label = self.fill('["{adjective} {noun}<br/>port {number}"]')
            lines.append(f"    N{self.random.randrange(node)} {edge} N{node}{label}")
        return {"title": self.fill("Path of the {adjective} {noun}"), "mermaid": "\n".join(lines)}

    def runbook(self, trouble: str) -> Runbook:
        error = self.fill("failed to {verb} {adjective} {noun} {number}: {failure}")
        return Runbook(
            scenario=f"{self.fill('The {adjective} {noun}')} {trouble}",
            symptoms=f"The logs of {self.service['name']} repeat `{error}`. {self.paragraph(2)}",
            steps=[self.fill(command) for command in self.some(words.COMMANDS, 6, 8)],
        )

    def paragraph(self, sentences: int) -> str:
        chosen = self.random.sample(words.SENTENCES, sentences)
        if self.random.random() < _RICH_SHARE:
            chosen[-1] = self.random.choice(words.RICH_SENTENCES)
        return " ".join(map(self.fill, chosen))

    def some(self, choices: tuple[str, ...], least: int, most: int) -> list[str]:
        return self.random.sample(choices, self.random.randint(least, most))

    def fill(self, pattern: str) -> str:
        pick = self.random.choice
        return pattern.format(
            **self.service,
            noun=pick(words.NOUNS),
            other=pick(words.NOUNS),
            verb=pick(words.VERBS),
            action=pick(words.VERBS),
            adjective=pick(words.ADJECTIVES),
            domain=pick(words.DOMAINS),
            role=pick(words.ROLES),
            failure=pick(words.FAILURES),
            number=self.random.randint(10, 900),
        )
