"""Web addresses with fields, and the links that they give a service."""

import re
from collections.abc import Mapping
from typing import Annotated, TypeVar
from urllib.parse import quote, unquote

from pydantic import AfterValidator

from ..diagnostics import Suggester
from .fields import Text
from .kubernetes import Scoped
from .secrets import MASK, is_made_of_words, mask_text
from .secrets.names import hint_of
from .secrets.tokens import is_its_own_key

T = TypeVar("T")

FIELDS = (
    *("name", "layer", "environment", "cluster", "namespace", "source", "chart"),
    *("workload", "image", "image_path", "image_name", "tag", "deployer_name", "deployer_namespace"),
)

_FIELD = re.compile(r"\{(\w+)\}")
_WEB_ADDRESS = re.compile(r"https?://[^/?#\s]+(?:[/?#].*)?", re.IGNORECASE)
_NO_VALUE = re.compile(rf"{MASK}|<|\$\{{|\{{\{{|(?:^|/)\.\.(?:/|$)")
_PARAMETER = re.compile(r"[?&;#]([\w.-]+)=[^&;#]")
_RESERVED = "%/:?#[]@!$&'()*+,;="


def _web_address(text: str) -> str:
    if not _WEB_ADDRESS.fullmatch(text):
        raise ValueError("it must be a web address, which starts with https:// or http://")
    return text


class RuleLink(Scoped):
    """A link that a rule gives."""

    text: Text
    """What it leads to, such as `Logs`."""
    url: Annotated[Text, AfterValidator(_web_address)]
    """Its web address."""

    @property
    def host(self) -> str:
        return re.split("[/?#]", self.url)[2]


def checked_pattern(pattern: str) -> str:
    if _has_credential(_FIELD.sub("", unquote(_web_address(pattern)))):
        raise ValueError("it seems to hold a password or a token, and the site would publish that")
    checked_fields(dict.fromkeys(_FIELD.findall(pattern)))
    return pattern


def _has_credential(url: str) -> bool:
    """The ids of dashboards, data sources and subscriptions look random too, and let no one in."""
    place = re.split("[?#]", url)[0]
    is_shared = is_its_own_key(place) or "/public-dashboards/" in place or "/snapshot/" in place
    has_key = any(hint_of(name) != "none" or name.lower() in ("sig", "signature") for name in _PARAMETER.findall(url))
    return "@" in place.split("/")[2] or has_key or mask_text(url) != url or (is_shared and not is_made_of_words(place))


def checked_fields(fields: dict[str, T]) -> dict[str, T]:
    for name in (name for name in fields if name not in FIELDS):
        hint = Suggester(FIELDS)(name) or f" The fields are {', '.join(FIELDS)}"
        raise ValueError(f'there is no field "{name}".{hint}')
    return fields


def filled(pattern: str, values: Mapping[str, str]) -> str:
    """Empty where a field is not known."""
    url = ""
    for index, piece in enumerate(_FIELD.split(pattern)):
        if index % 2 == 0:
            url += quote(piece, _RESERVED)
        elif not (value := values.get(piece)) or _NO_VALUE.search(value):
            return ""
        else:
            is_in_path = url.count("/") > 2 and not re.search("[?#]", url)
            url += quote(value, "/" if is_in_path else "")
    return url
