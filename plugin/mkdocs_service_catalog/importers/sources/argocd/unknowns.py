"""Values that only a cluster's Secret or a plugin holds. They stay variables, so that none passes for a fact."""

import re
from typing import Any

from ....model.tree import with_texts

OF_CLUSTER = re.compile(r"\$\{CLUSTER_\w+\}")
_UNKNOWN = "${CLUSTER_VALUE}"
# Those of argocd-vault-plugin and argocd-secret-replacer, and those of vals.
_PLACEHOLDER = re.compile(r"<(?:path|secret):([^<>|]+)[^<>]*>|\bref\+\w+://([^\s\"'+?]+)[^\s\"'+]*\+?")
_BARE_PLACEHOLDER = re.compile(r"<([\w.-]+)(?:\s*\|[^<>]*)?>")


def variable_for(parameter: str) -> str:
    """`metadata.labels.region` is `${CLUSTER_LABELS_REGION}`."""
    return _variable(f"cluster.{parameter.removeprefix('metadata.')}")


def _variable(name: str) -> str:
    return f"${{{re.sub(r'[^A-Z0-9]+', '_', name.upper()).strip('_')}}}"


class Disguise:
    """Passes a cluster's variables off as plain words, for a program that would refuse or mangle them."""

    def __init__(self, stem: str = "qz") -> None:
        self._stem, self._words = stem, dict[str, str]()

    @property
    def is_worn(self) -> bool:
        return bool(self._words)

    def on(self, text: str) -> str:
        def word_for(variable: re.Match[str]) -> str:
            return self._words.setdefault(variable[0], f"{self._stem}{len(self._words)}{self._stem}")

        return OF_CLUSTER.sub(word_for, text)

    def off(self, text: str) -> str:
        for variable, word in self._words.items():
            text = text.replace(word, variable).replace(word.upper(), variable)
        return text


def agreed(one: str, other: str) -> str:
    """What two disguises made of one template. A word that differs was made of the disguise, as by `sha256sum`."""
    words, others = (re.split(r"([\s\"',]+)", text) for text in (one, other))
    if len(words) != len(others):
        return _UNKNOWN
    return "".join(word if word == second else _UNKNOWN for word, second in zip(words, others, strict=True))


def without_placeholders(data: dict[str, Any], *, may_be_bare: bool) -> dict[str, Any]:
    """An object, with a variable for each value that a plugin would fetch. `<name>` is one only if `may_be_bare`."""

    def change(text: str) -> str:
        text = _PLACEHOLDER.sub(lambda found: _variable(found[1] or found[2]), text)
        return _BARE_PLACEHOLDER.sub(lambda found: _variable(found[1]), text) if may_be_bare else text

    text = str(data)
    is_held = may_be_bare or any(start in text for start in ("<path:", "<secret:", "ref+"))
    return dict(with_texts(data, change, and_keys=True)) if is_held else data
