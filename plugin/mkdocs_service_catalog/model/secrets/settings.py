"""Judges a name and its value together."""

import re

from .names import hint_of
from .values import JUDGED, is_file, is_harmless, is_stand_in, is_words, looks_like_password, looks_random

# Where a Secret's name may stand, it is taken for one only if a word of it says what it names.
_NAMES_A_SECRET = re.compile(
    r"(?:[a-z0-9]+[-_./])+(?:secrets?|cred(?:s|entials?)|tls|certs?|auth|tokens?|keys?|config|env|user|admin|app)"
    r"(?:-v?\d+|-[a-z0-9]{5,10})?|regcred|[a-z0-9-]+-[245-9bcdfghkmt]{10}|(?:[a-z-]+/){2,}[a-z-]+"
)
_VARIABLE = re.compile(r"(?:[A-Z][A-Z0-9]*_+)+(?:PASSWORD|PASS|TOKEN|SECRET|KEY|SALT)(?:_[A-Z]+)?")
_SAYS_SECRET = re.compile(r"change|super|very|insecure|not-?so|(?:^|-)(?:my|top)-secret(?:-|$)")
_USER_AND_PASSWORD = re.compile(r"[\w.@-]+[:/]([^\s/]+)")
_PATH_OR_PHRASE = re.compile(r"^[a-z_-]{3,}/| ")
_PIN = re.compile(r"(?i)(?<![a-z])pin$")
# People choose these as they choose a password, so they need not look random.
_CHOSEN = re.compile(r"(?i)(?:auth|passwords|community|replica_?set_?key)$")
_SCHEME = re.compile(r"(?i)(?:basic|bearer|token|apikey) ")


def is_secret(name: str, value: str) -> bool:
    """Whether the whole value of this parameter is a secret."""
    hint = hint_of(name)
    if hint == "none":
        return False
    # A remark that was copied along, as in `false # or true`, says nothing about the value.
    value = value.strip()[:JUDGED].partition(" # ")[0].strip().strip("\"'")
    pair = _USER_AND_PASSWORD.fullmatch(value)
    if pair and name.upper().endswith("AUTH") and looks_like_password(pair[1]):
        return True
    if is_stand_in(value) or is_file(value) or _VARIABLE.fullmatch(value):
        return False
    # In a chart's values and in an ExternalSecret, `secretKey` names a key of a Secret.
    if name.endswith("ecretKey") and is_words(value) and hint_of(value) != "none" and not looks_like_password(value):
        return False
    if hint == "maybe":
        if is_harmless(value):
            return False
        if _PIN.search(name[-4:]) and value.isdigit():
            return True
        if _SCHEME.match(value):
            return looks_like_password(value.partition(" ")[2])
        if _CHOSEN.search(name[-40:]) and looks_like_password(value):
            return True
        return not _PATH_OR_PHRASE.search(value) and looks_random(value) and (len(value) >= 16 or not is_words(value))
    return hint != "object" or not _NAMES_A_SECRET.fullmatch(value) or bool(_SAYS_SECRET.search(value))
