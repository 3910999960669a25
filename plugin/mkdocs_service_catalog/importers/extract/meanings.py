"""Which keys of a chart's values or of a custom resource mean what: by the user's rules, else by convention."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from ...loading.repository import code_address
from ...loading.rules_file import read_rules
from ...model.rules import KeyRule, KindRule
from ...model.secrets import is_made_of_words, mask_value, public_host
from ...model.secrets.names import hint_of
from ...model.tree import Tree
from ..manifest import Manifest

Keys = tuple[str, ...]
Section = tuple[Keys, Tree]

CHART = "Chart"
"""The kind of what stands for a release whose objects are not known. Its `spec` is the values."""
IMAGE = re.compile(r"[\w$][\w.${}:/+-]*(?:@(?:sha\d+:|\$)[\w${}]+)?")
HOSTNAME = re.compile(r"(?:\*\.)?(?:[\w-]|\$\{\w+\})+(?:\.(?:[\w-]|\$\{\w+\})+)*")
COUNT = re.compile(r"\d{1,4}|\$\{\w+\}")
CRON = re.compile(
    r"(?:(?:CRON_)?TZ=[\w/+-]+ )?(?:[\d*,/H()-]+(?: +(?:[\d*?,/#LWH()-]|[A-Za-z]{3}\b)+){4,6}|@[a-z]+(?: \w+)?)"
    r"|\$\{\w+\}"
)
_NAMES_A_VERSION = re.compile(r"(?i)image|tag|version|sha|digest|commit|revision|build|release|ref$")


class Key(NamedTuple):
    """A key, in the mapping that has it."""

    path: Keys
    holder: Tree

    @property
    def value(self) -> Tree:
        return self.holder.at(self.path[-1])

    @property
    def text(self) -> str:
        return self.value.text().strip()

    @property
    def hosts(self) -> list[str]:
        """Each with its path, if it has one."""
        items = (each.text() or each.text("host") or each.text("name") for each in self.value.each() or [self.value])
        urls = (re.sub(r"^https?://", "", word) for item in items for word in re.split(r"[,\s]+", item))
        hosts = ((url, url.partition("/")[0]) for url in urls)
        return [url for url, host in hosts if HOSTNAME.fullmatch(host) and re.search(r"\.\D|\$", host)]

    @property
    def is_private(self) -> bool:
        """Whether its keys tell of a secret. Many a chart has a component called `auth`."""
        *above, own = self.path
        return any(hint_of(key) != "none" for key in (own, *(key for key in above if key != "auth")))


def is_off(tree: Tree) -> bool:
    return _is_no(tree.get("enabled")) or _is_no(tree.get("enable")) or tree.flag("disabled")


def is_switched_off(holder: Tree, key: str) -> bool:
    """By a switch in it, or by one beside it such as `workerEnabled`."""
    title = key[:1].upper() + key[1:]
    beside = (holder.get(key), holder.get(f"{key}Enabled"), holder.get(f"enable{title}"))
    return any(map(_is_no, beside)) or holder.flag(f"disable{title}") or is_off(holder.at(key))


def _is_no(value: object) -> bool:
    return isinstance(value, str) and value.lower() in ("false", "no", "off")


def sections_in(tree: Tree, keys: Keys = (), skip: re.Pattern[str] | None = None) -> Iterator[Section]:
    """Each mapping that is switched on, outer ones first."""
    if isinstance(tree.data, list):
        for item in tree.each():
            yield from sections_in(item, keys, skip)
    elif tree.has() and not is_off(tree):
        yield keys, tree
        for key, value in tree.data.items():
            if isinstance(value, dict | list) and not (skip and skip.fullmatch(key)) and not is_switched_off(tree, key):
                yield from sections_in(Tree(value), (*keys, key), skip)


@cache
def _conventions() -> dict[tuple[str, str], KeyRule]:
    rules = read_rules(Path(__file__).with_name("conventions.yaml"))
    return {("", rule.chart): rule for rule in rules.charts} | {(rule.group, rule.kind): rule for rule in rules.kinds}


def convention_for(manifest: Manifest) -> KeyRule | None:
    """The built-in rule for a well-known chart or kind."""
    is_chart = manifest.kind == CHART and not manifest.group
    return _conventions().get(("", manifest.text("chart")) if is_chart else (manifest.group or "core", manifest.kind))


def is_operated(manifest: Manifest) -> bool:
    """Whether it is of a well-known kind that an operator runs pods for."""
    rule = convention_for(manifest)
    return isinstance(rule, KindRule) and not rule.workload


@cache
def _pattern(paths: tuple[str, ...]) -> re.Pattern[str]:
    """For keys that each start with a NUL. A dot also stands for itself, as in the key `example.com/team`."""

    def step(key: str) -> str:
        return r"(?:\0[^\0]*+)*" if key == "**" else r"[\0.]" + r"[^\0]*".join(map(re.escape, re.split(r"\*+", key)))

    return re.compile("|".join("".join(map(step, path.split("."))) for path in paths))


def _is_among(path: Keys, paths: list[str]) -> bool:
    return bool(paths and _pattern(tuple(paths)).fullmatch("".join(f"\0{key}" for key in path)))


@lru_cache(maxsize=20_000)
def usual_meaning(path: Keys) -> str:
    rule = _conventions()["", "*"]
    return next((fact for (fact,) in rule.parts if _is_among(path, getattr(rule, fact))), "")


def _is_image(key: Key) -> bool:
    if key.value.has():
        parts = (Key((*key.path, name), key.value) for name in ("repository", "repo", "name"))
        return any(_is_image(part) for part in parts if not part.value.has()) or _is_tag(Key(("tag",), key.value))
    name = re.sub(r":[^/]*$", "", key.text.partition("@")[0])
    is_telling = "/" in name or re.search(r":v?\d", key.text) or _NAMES_A_VERSION.search("".join(key.path[-2:]))
    is_plain = is_made_of_words(name.partition("/")[2] if "." in name.partition("/")[0] else name)
    return bool(IMAGE.fullmatch(key.text) and is_telling and is_plain) and "://" not in key.text


def _is_tag(key: Key) -> bool:
    is_telling = _NAMES_A_VERSION.search(key.path[-1]) or re.fullmatch(r"v?\d+(?:\.\d+)+", key.text)
    return bool(IMAGE.fullmatch(key.text) and (is_telling or is_made_of_words(key.text)))


FITS: dict[str, Callable[[Key], object]] = {
    "image": _is_image,
    "tag": _is_tag,
    "host": lambda key: key.hosts and all(public_host(host) == host for host in key.hosts),
    "replicas": lambda key: COUNT.fullmatch(key.text),
    "schedule": lambda key: CRON.fullmatch(key.text),
    "variables": lambda key: key.value.has() or key.value.each(),
    "owner": lambda key: re.fullmatch(r"[\w@#][\w @./&+-]{0,99}", key.text) and is_made_of_words(key.text),
    "code": lambda key: code_address(key.text),
    "workload": lambda key: template_in(key.value),
    "route": lambda key: key.value.each("rules") or key.value.each("hostnames"),
}
"""Whether a value has the form of a fact."""


def is_readable(fact: str, key: Key) -> bool:
    """What is read is published, so a rule that points at a secret must find nothing. Variables are hidden later."""
    is_public = not key.is_private and mask_value(key.path[-1], key.text) == key.text
    return bool((is_public or fact == "variables") and FITS[fact](key))


def template_in(tree: Tree) -> Tree | None:
    """Of a Deployment's spec, a pod's template or a pod's spec."""
    forms = (tree.at("template"), tree, Tree({"spec": tree.data}))
    return next((each for each in forms if each.each("spec", "containers")), None)


def stated_in(tree: Tree, rules: Iterable[tuple[KeyRule, Keys]]) -> dict[str, list[Key]]:
    """The keys that rules name, by fact. Each rule comes with the keys that it sees the tree under."""
    found: dict[str, dict[tuple[Keys, int], Key]] = {}
    for rule, above in rules:
        keys = [Key((*path, key), holder) for path, holder in sections_in(tree) for key in holder.data]
        for (fact,) in rule.parts:
            for key in keys:
                is_named = _is_among((*above, *key.path), getattr(rule, fact))
                if is_named and not is_off(key.value) and is_readable(fact, key):
                    rule.mark_used(fact)
                    found.setdefault(fact, {})[key.path, id(key.holder.data)] = key
    return {fact: list(keys.values()) for fact, keys in found.items()}
