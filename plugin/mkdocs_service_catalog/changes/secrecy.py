"""Loading masks the secrets of one catalog. A comparison shows two, and either may repeat a secret of the other."""

import hashlib
from dataclasses import replace
from typing import Any

from ..loading.masking import masked, masked_entry
from ..model.fields import Record
from ..model.platform import Platform, Service
from ..model.secrets import MASK, Masker


def masked_again(platform: Platform, mask: Masker) -> Platform:
    return replace(platform, services={slug: _service(service, mask) for slug, service in platform.services.items()})


def unless_secret(value: str | None, other: Service) -> str | None:
    """A password that is a plain word is known only by its parameter's name, which a change may replace."""
    is_known = value and hashlib.sha256(value.encode(errors="replace")).hexdigest() in other.secrets.values()
    return MASK if is_known else value


def _service(service: Service, mask: Masker) -> Service:
    tables = {name: {"values": deployment.values} for name, deployment in service.deployments.items()}
    _, digests = masked_entry({"environments": tables}, mask)
    facts, insights = _masked(service.facts, mask), _masked(service.insights, mask)
    return replace(service, facts=facts, insights=insights, secrets=digests | service.secrets)


def _masked(value: Any, mask: Masker) -> Any:
    if isinstance(value, Record):
        return value.model_copy(update={key: _masked(item, mask) for key, item in value if item})
    if isinstance(value, dict):
        return {key: _masked(item, mask) for key, item in value.items()}
    return [_masked(item, mask) for item in value] if isinstance(value, list) else masked(value, mask)
