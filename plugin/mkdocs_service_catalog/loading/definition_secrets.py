"""Masks the definition of an API, in which `password: String` is a type and an example may be real."""

import re
from collections.abc import Iterator
from typing import Any

from ..diagnostics import InputError
from ..model.secrets import MASK, Masker, mask_value
from .definitions import data_in, type_of

_TEXTS = re.compile(r'''"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|(?:#|//).*|/\*(?s:.*?)\*/''')
_DEFAULT = re.compile(r'(\w+)(?: *: *\w+!? *| *= *\d+ *\[default *)= *"([^"\n]+)"')
_SAMPLE_LINE = re.compile(r"(\b(?:example|default|value|const)[\"']?: *)[^\s,}][^\n,}]*")
_SAMPLES = ("example", "examples", "default", "value", "const", "schema")


def masked_definition(text: str, stated: str, mask: Masker) -> str:
    samples: list[tuple[str, str]] = []
    if type_of(stated) in ("graphql", "grpc"):
        samples, text = _DEFAULT.findall(text), _TEXTS.sub(lambda found: mask(found[0]), text)
    else:
        try:
            samples = list(_samples(data_in(text), "", is_sample=False))
        except InputError:
            # Without its structure nothing tells which example is a password's, so none is kept.
            text = _SAMPLE_LINE.sub(rf"\1{MASK}", text)
        text = mask(text)
    # A short word such as `string` is no secret, and stands in many other places.
    for value in {value for name, value in samples if len(value) >= 8 and mask_value(name, value) != value}:
        text = text.replace(value, MASK) if not value.isalpha() else text
    return text


def _samples(data: Any, name: str, *, is_sample: bool) -> Iterator[tuple[str, str]]:
    """Each example, with the name of the property or parameter that it is for."""
    if isinstance(data, str) and is_sample:
        yield name, data
    elif isinstance(data, list):
        yield from (pair for item in data for pair in _samples(item, name, is_sample=is_sample))
    elif isinstance(data, dict):
        own = data["name"] if isinstance(data.get("name"), str) else name
        for key, item in data.items():
            is_same = key in _SAMPLES or (isinstance(item, dict) and is_sample)
            yield from _samples(item, own if is_same else key, is_sample=key in _SAMPLES and key != "schema")
