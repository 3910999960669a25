"""Takes chance and the clock out of Helm templates, so that two imports give the same bytes."""

import re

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
