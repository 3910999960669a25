"""Takes chance and the clock out of Helm templates, so that two imports give the same bytes."""

import json
import re

import yaml

GENERATED = "generated"

_ACTION = re.compile(r"""\{\{(?:"(?:[^"\\\n]|\\.)*+"|`[^`]*+`|[^}]|\}(?!\}))*+\}\}""")
# `coalesce` takes any arguments and gives its first, so it can stand wherever the function did.
_STAND_INS = {
    **dict.fromkeys(
        "randAlphaNum randAlpha randAscii randBytes shuffle genPrivateKey htpasswd bcrypt encryptAES".split(),
        f"coalesce `{GENERATED}`",
    ),
    **dict.fromkeys(
        (f"gen{name}{key}" for name in ("CA", "SelfSignedCert", "SignedCert") for key in ("", "WithKey")),
        f"coalesce (dict `Cert` `{GENERATED}` `Key` `{GENERATED}`)",
    ),
    "randNumeric": "coalesce `0`",
    "randInt": "min",
    # Before 3.11.1, Helm asks a name server.
    "getHostByName": "trunc 0",
    "uuidv4": f"`{GENERATED}`",
    "now": "(toDate `2006` `0001`)",
}
_NAMES = "|".join(_STAND_INS)
_ANY = re.compile(rf"\b(?:{_NAMES})\b")
_CALL = re.compile(rf""""(?:[^"\\\n]|\\.)*+"|`[^`]*+`|(?<![\w.$])(?:{_NAMES})\b""")


def steadied(template: str) -> str:
    if "{{" not in template or not _ANY.search(template):
        return template
    return _ACTION.sub(lambda action: _CALL.sub(lambda call: _STAND_INS.get(call[0], call[0]), action[0]), template)


def steadied_values(content: bytes) -> bytes:
    """A chart may run any text of its values as a template. Only the texts that call on chance are written anew."""
    text = content.decode(errors="surrogateescape").removeprefix("\ufeff")
    if "{{" not in text or not _ANY.search(text):
        return content
    try:
        scalars = [token for token in yaml.scan(text, yaml.SafeLoader) if isinstance(token, yaml.ScalarToken)]
    except yaml.YAMLError:
        return steadied(text).encode(errors="surrogateescape")
    for scalar in reversed(scalars):
        if (steady := steadied(scalar.value)) != scalar.value:
            start, end = scalar.start_mark.index, scalar.end_mark.index
            # The lines below keep their numbers, for Helm's errors.
            breaks = "\n" * text.count("\n", start, end) if scalar.style in ("|", ">") else ""
            text = text[:start] + json.dumps(steady, ensure_ascii=False) + breaks + text[end:]
    return text.encode(errors="replace")
