"""Tells which sections of a chart's values are workloads, and how many pods each has or when it runs."""

import re
from dataclasses import dataclass, field

from ...model.tree import Tree
from .conventions import Settings, is_auxiliary, is_in_variables
from .meanings import COUNT, FITS, Key, Keys, Section, is_off, sections_in

# Shared charts name their section after a runtime.
_MAIN = re.compile(
    r"(?i:app(?:lication)?|main|server|controller|manager|operator|web(?:app)?|api|backend|frontend"
    r"|java|node(?:js)?|python|go(?:lang)?|ruby|php|dotnet)"
)
_ONLY_GROUPS = re.compile(r"(?i:deploy(?:ment)?|statefulset|rollout|workload|scal(?:e|ing)|spec)")
_BESIDE = re.compile(r"(?i:\w*(?:worker|server|controller)|scheduler|consumer|webhook|cron|(?:cron)?job|function)")
_LISTS_THEM = re.compile(r"(?i:(?:cron)?jobs|crons|workers|deployments|workloads)")
_AUTOSCALERS = "autoscaling autoScaling autoscale autoscaler hpa horizontalPodAutoscaler keda replicas".split()
_FACTS = ("replicas", "schedule")
_ZONE = re.compile(r"[A-Z][A-Za-z_]+(?:/[\w+-]+)*")
_BOUNDS = {
    "minReplicas": ("minReplicas", "minReplicaCount", "minimum", "min"),
    "maxReplicas": ("maxReplicas", "maxReplicaCount", "maximum", "max"),
}


@dataclass(frozen=True)
class Scale:
    replicas: str = ""
    replicas_key: Keys = ("spec", "replicas")
    autoscaling: Tree = field(default_factory=lambda: Tree(None))
    """Shaped like an autoscaler's spec, where the settings switch one on."""
    schedule: str = ""
    suspended: bool = False

    @classmethod
    def of(cls, spec: Tree) -> "Scale":
        """Of one of Kubernetes' own workloads."""
        schedule = f"{spec.text('schedule')} {spec.text('timeZone')}".strip()
        return cls(spec.text("replicas"), schedule=schedule, suspended=spec.flag("suspend"))

    def __bool__(self) -> bool:
        return bool(self.replicas or self.autoscaling.has() or self.schedule or self.suspended)


@dataclass
class Part:
    """One workload. Only that of the release itself has no name."""

    name: str
    scale: Scale
    sections: list[Section]


def scale_of(settings: Settings, section: Section, *, anywhere: bool = False) -> Scale:
    """With `anywhere`, a rule's only key for a fact counts wherever it is written.

    An autoscaler overrides the replicas. With bounds and no switch, only the chart knows which of the two holds.
    """

    def key_for(fact: str) -> Key | None:
        keys = settings.stated[fact] if anywhere and fact in _sole(settings) else settings.keys(fact, section)
        return next(filter(FITS[fact], keys), None)

    tree = section[1]
    if not tree.has():
        return Scale()
    replicas, schedule = map(key_for, _FACTS)
    has_replicas = "replicas" in settings.stated or not is_job(settings, section)
    scalers = [tree.at(key) for key in _AUTOSCALERS if tree.has(key) and not is_off(tree.at(key))]
    switched_on = [each for each in scalers if each.flag("enabled") or each.flag("enable") or each.flag("create")]
    bounded = [each for each in scalers if _bounds(each)]
    if not any(map(tree.has, _AUTOSCALERS)) and (tree.text("maxReplicas") or tree.text("maxReplicaCount")):
        bounded.append(tree)
    scaler = next(iter(switched_on or ([] if replicas else bounded)), None)
    zone = schedule.holder.text("timeZone") if schedule else ""
    when = f"{schedule.text} {zone if _ZONE.fullmatch(zone) else ''}".strip() if schedule else ""
    return Scale(
        replicas.text if replicas and has_replicas and not switched_on and not bounded else "",
        replicas.path if replicas else (),
        Tree(scaler.data | _bounds(scaler) if scaler and (has_replicas or not schedule) else None),
        when,
        tree.flag("suspend") or bool(schedule and schedule.holder.flag("suspend")),
    )


def _sole(settings: Settings) -> list[str]:
    return [fact for fact in _FACTS if len(settings.stated.get(fact, ())) == 1]


def _bounds(scaler: Tree) -> dict[str, str]:
    found = {bound: next(filter(COUNT.fullmatch, map(scaler.text, keys)), "") for bound, keys in _BOUNDS.items()}
    return {bound: count for bound, count in found.items() if count}


def is_main(settings: Settings, section: Section) -> bool:
    """Whether it is the application's own section, and not that of a subchart, a sidecar or a second workload."""
    keys = section[0]
    is_named = all(_MAIN.fullmatch(key) or _ONLY_GROUPS.fullmatch(key) or _is_own_name(settings, key) for key in keys)
    is_ruled = "image" in settings.stated and settings.keys("image", section)
    return bool(is_named or is_ruled or (_has_image(settings, section) and settings.keys("host", section)))


def is_job(settings: Settings, section: Section) -> bool:
    """Its values often start as a copy of the server's, whose host and replicas mean nothing to it."""
    return bool(re.fullmatch(r"(?i:(?:cron-?)?jobs?)", (*settings.names, *section[0])[-1]))


def _is_the_release(settings: Settings, section: Section) -> bool:
    """Without an image or a host, `operator` may be a lesser workload beside one that the values leave to the chart."""
    is_named = is_main(settings, section) or (len(section[0]) == 1 and is_job(settings, section))
    return bool(is_named and (_has_image(settings, section) or settings.keys("host", section)))


def _is_own_name(settings: Settings, key: str) -> bool:
    return key.lower().replace("-", "") in (name.replace("-", "") for name in settings.names)


def _has_image(settings: Settings, section: Section) -> bool:
    """One of its own, and not as an entry in a list of images."""
    is_listed = any("image" in key.lower() or key == "global" for key in section[0])
    return not is_listed and any(settings.image(section))


def _may_run(settings: Settings, section: Section) -> bool:
    """Under other keys, `replicas` and `schedule` are as often those of a volume, a topic or a backup."""
    keys = section[0]
    if any(len(settings.stated.get(fact, ())) > 1 and settings.keys(fact, section) for fact in _FACTS):
        return True
    if is_auxiliary(keys) or is_in_variables(keys):
        return False
    listed = next((index for index, key in enumerate(keys) if _LISTS_THEM.fullmatch(key)), None)
    if listed is not None and len(keys) - listed <= 2 and is_main(settings, (keys[:listed], Tree({}))):
        return True
    is_beside = _BESIDE.fullmatch(keys[-1]) and is_main(settings, (keys[:-1], Tree({})))
    return bool(is_beside or is_main(settings, section) or _has_image(settings, section))


def parts_of(settings: Settings) -> list[Part]:
    """The main one first. Each section belongs to the innermost workload that it is in."""
    if not settings.sections:
        return []
    top, *inner = settings.sections
    own = Part("", scale_of(settings, top), [])
    scaled = [each for each in inner if scale_of(settings, each) and _may_run(settings, each)]
    groups = [each for each in scaled if all(map(_ONLY_GROUPS.fullmatch, each[0]))]
    if len(groups) == 1 and not own.scale:
        own.scale = scale_of(settings, groups[0])
        scaled.remove(groups[0])
    heads = scaled
    has_own = bool(own.scale) or any(settings.image(top))
    if scaled and not has_own:
        # Then an image elsewhere is no sidecar of the top's, and has none of these replicas.
        within = {id(tree.data) for head in scaled for _, tree in sections_in(head[1])}
        others = (each for each in inner if id(each[1].data) not in within and not is_auxiliary(each[0]))
        heads = [*scaled, *(each for each in others if _has_image(settings, each))]
    if len(heads) == 1 and not has_own and _is_the_release(settings, heads[0]):
        own.scale, heads = scale_of(settings, heads[0]), []
    heads.sort(key=lambda head: len(head[0]))
    parts = [Part(_name(head), scale_of(settings, head), []) for head in heads]
    owners = {id(tree.data): part for head, part in zip(heads, parts, strict=True) for _, tree in sections_in(head[1])}
    for section in settings.sections:
        owners.get(id(section[1].data), own).sections.append(section)
    parts.sort(key=lambda part: not (part.sections and is_main(settings, part.sections[0])))
    parts = [own, *parts] if has_own else [*parts, own]
    _give_loose_keys(settings, parts, [top, *heads])
    return parts


def _give_loose_keys(settings: Settings, parts: list[Part], heads: list[Section]) -> None:
    """A rule's only key for a fact may be in no workload's own section, as `sizing.pods` is."""
    keys = [settings.stated[fact][0] for fact in _sole(settings)]
    for key in (key for key in keys if not any(key.holder.data is tree.data for _, tree in heads)):
        holders = (part for part in parts if part.name and any(key.holder.data is t.data for _, t in part.sections))
        part = next(holders, parts[0])
        mains = [each for each in part.sections if _has_image(settings, each) and is_main(settings, each)]
        part.scale = scale_of(settings, (mains or part.sections)[0], anywhere=True)


def _name(section: Section) -> str:
    keys, tree = section
    is_item = _LISTS_THEM.fullmatch(keys[-1]) and re.fullmatch(r"[a-z][a-z0-9-]{0,62}", tree.text("name"))
    return ".".join((*keys, tree.text("name")) if is_item else keys)
