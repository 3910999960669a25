"""Generated steps for all environments at once: where they agree a step is given once, and otherwise labelled."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ..model.platform import Platform, Service
from ..model.tools import tool_of
from .runbook import Step

_Purpose = tuple[str, str, int]


def known_environments(service: Service, platform: Platform, configured: Iterable[str]) -> list[str]:
    """A written entry's facts hold wherever it states no others. An imported one's hold only where it was imported."""
    return list(dict.fromkeys([*platform.environments, *(configured if tool_of(service).is_written else ())]))


def merged(
    environments: Sequence[str],
    steps_in: Callable[[str], Iterable[Step]],
    aim: Callable[[Step, str], Step] = lambda step, _: step,
) -> list[Step]:
    """Each environment keeps its own order, and steps that ask the same question stand together.

    `aim` fits a step to an environment, and leaves its question the same.
    """
    if len(environments) < 2:
        sole = next(iter(environments), "")
        return [aim(step, sole) for step in steps_in(sole)]
    order: list[_Purpose] = []
    variants: dict[_Purpose, dict[Step, list[str]]] = {}
    for environment in environments:
        position = 0
        for step in steps_in(environment):
            purpose = step.text, step.about, 0
            # Only a place further down will do, so that no step moves above one that it follows.
            while purpose in variants and order.index(purpose) < position:
                purpose = step.text, step.about, purpose[2] + 1
            if purpose not in variants:
                order.insert(position, purpose)
            position = order.index(purpose) + 1
            variants.setdefault(purpose, {}).setdefault(aim(step, environment), []).append(environment)
    return [
        step if len(names) == len(environments) else replace(step, environments=tuple(names), is_variant=index > 0)
        for purpose in order
        for index, (step, names) in enumerate(variants[purpose].items())
    ]
