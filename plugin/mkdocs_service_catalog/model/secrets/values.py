"""What a value looks like, whatever its name."""

import re

MASK = "••••••"

Span = tuple[int, int]
"""Where a secret starts and ends in a text."""

JUDGED = 512
"""A value is judged by this much of its start, which keeps the time linear."""

_REFERENCE = re.compile(
    r"\$\{.*|\$\(.*|\\?\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d|env:\w+)(?:[:/.$-].*)?|<[^<>]*>|\{\{.*|\{%.*|[#%]?\{[\w.]+\}#?"
    r"|\$__\w+\{.*\}|%env\(.*\)%|%[a-z_.]+%/.*|\$\[\w+(?:\.\w+)+\]"
    r"|[\w.:/ -]*(?:\$\{\w+\}|\$\(\w+\)|\{\{[^{}]*\}\}|<[a-z][\w -]*>|•).*|%[sv]|%\w+%|%\(\w+\)s|__\w+__|@\w+@"
    r"|\[[A-Za-z _-]*\]|\{\}|ENC[\[(].*|\{cipher\}.*|!(?:secret|vault|Ref|Sub|env) .*|@Microsoft\.KeyVault\(.*"
    r"|(?i:vault|secrets?|secretref|env|file|ssm|sm|kms|op|sops|keyring|k8s|awssm|gsm|arn|urn|exec|resolve"
    r"|secretsmanager|classpath|keyvault|bitwarden|bw):\S.*|ref\+\w+:.*|(?:secret|kv)/[\w/.#-]+|os\.environ\S*|projects/[\w-]+/(?:secrets|locations)/.*",
    re.DOTALL,
)
_STAND_IN = re.compile(
    r"\d|true|false|yes|no|on|off|none|null|nil|~|n/a|enabled?|disabled?|auto|required|optional|unset|empty|undefined"
    r"|include|omit|same-origin|redacted|masked|hidden|placeholder[a-z_-]*|todo|tbd|[\W_]+|x{3,}[x-]*|.{0,12}(?:\.{3}|…|\*{3})"
    r"|(?:your|insert|enter|paste)[-_ ]?[a-z_ -]+|[a-z_-]+[-_]here",
    re.IGNORECASE,
)
_QUANTITY = re.compile(
    r"-?\d{1,3}|[\d.]{1,9}(?:[kKMGT]i?B?|[nmu]?s|[mhdwy%])|(?:\d{1,4}[hms]){2,3}|v?\d+(?:\.\d+)+(?:[-+][a-z]+[.\d]*)?"
    r"|\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?|\d+(?:\.\d+){3}[:/]\d+|[a-z][a-z-]*:\d{2,5}|sha(?:256|512):\w+"
)
_URL = re.compile(r"(?:jdbc:)?[a-z][a-z0-9+.-]{1,30}://\S*")
_PATH = re.compile(r"(?:@?(?:~|\.\.?)?/|[A-Za-z]:\\)[\w./\\@:*-]*")
_FOLDER = re.compile(r"/[a-z._-]{3,}/")
_FILE = re.compile(
    r"[\w./@-]+\.(?:txt|json|ya?ml|pem|key|crt|pub|p12|pfx|jks|env|conf|cfg|ini|toml|xml|gpg|asc|enc|sh|sql|md)"
    r"|(?:[\w.-]+/)*id_(?:rsa|ecdsa|ed25519)"
)
_HOST = re.compile(r"(?:[a-z0-9-]++\.)+(?:com|org|net|io|dev|local|internal|svc)(?::\d+)?")
_LOWER = r"(?:[a-z]++\d{0,5}+[a-z]*+|\d{1,4}+)"
_DOTTED = re.compile(
    rf"[*.]*+(?:{_LOWER}[-_])*+{_LOWER}(?:[-_.]{_LOWER}|\.[*#])*\.(?:[a-z_-]++(?::\d+)?|[*#]|v\d)"
    rf"|(?:[a-z]++\d?\.){{2,}}[A-Za-z]+|{_LOWER}(?:[-_./]++{_LOWER})*/{_LOWER}(?:[-_./#:]{_LOWER})*"
)
_PART = re.compile(r"[a-z]+\d{0,5}[a-z]{0,8}|(?:[A-Z]+|[a-z]*(?:[A-Z][a-z]{2,})+)\d{0,4}|\d{1,8}[a-z]?|")
_SEPARATOR = re.compile(r"[-_./:,\\@#= ]")
_TERM = re.compile(
    r"(?i)1password|(?:argon2|pbkdf2|oauth2|base64|sha\d|ed25519|x509|aes\d|rsa\d|pkcs\d|k8s)[a-z\d]{0,9}"
)
_WEAK = re.compile(r"change[-_]?(?:me|it)|letmein|qwerty|welcome|swordfish|(?:super|top)secret|1234\d*", re.IGNORECASE)
_CASE_CHANGE = re.compile(r"[a-z][A-Z]")
_DIGIT_OR_SYMBOL = re.compile(r"[\d!@#$%^&*+?~]")
_LETTER = re.compile(r"[^\W\d_]")
_GOES_ON = frozenset(
    """
    a about above after again all already also always an and any anyway anywhere are as at auto because before behind
    below between both but by can cannot could did do does down during each either else elsewhere ever every everywhere
    first for from had has have here how i if in inside instead into is it its itself just last later may might more
    must my never next no nor not now of off often on once one only onto or other our out over own per same see shall
    should since so some somewhere soon still such than that the their then there these they this those though through
    to together too twice under unless until up upon us via was we were what when where whether which while who why
    will with within without would yet you your yourself today tomorrow yesterday

    ask back begin bound break broke broken built change check choose chosen come contain copy create decrypt enter
    expire fail fetch find forgot forgotten found generate get give given go gone held hide hidden keep kept known
    leak leave left live look lost made make match need pass paste put read remain reset reuse rotate run save seen
    send sent set share show shown stay store take taken type unknown update use verify work write written

    absent bad blank case-sensitive correct current default easy empty fine good hard incorrect invalid long new null
    ok old plain private public random ready right safe secure short simple stale strong unique unsafe valid weak wrong

    access account admin age algorithm argument attribute auth authenticator backend block box cache callback change
    checker client column command config cookie credential data database db dialog email endpoint entry env error
    expiry failure field file filter flag flow form format function generator grant handler hash header helper hint
    history input item key label length lifetime limit line link list literal lockout logic login logon lookup manager
    message method mismatch mode module name object option owner page pair param parameter part path pattern plugin
    policy portal problem procedure process prompt property provider question record recovery reference request rule
    salt scheme screen script secret section server service size source status step storage strength string support
    sync table template text timeout token tool url user username validator value variable vault volume window

    1password aws azure bitwarden consul gcp git keepass keychain keycloak kubernetes lastpass ldap sops
    """.split()
)
_INFLECTED = re.compile(r"[a-z\d-]{2,}(?:ed|ing|ly|[st]ion|ment|[ai]ble|ity|ness|less|[ae]nce|ive|ous)s?")


def is_reference(value: str) -> bool:
    """A variable, a template, a placeholder or an address in a store."""
    return bool(_REFERENCE.fullmatch(value[:JUDGED]))


def is_stand_in(value: str) -> bool:
    """Stands where a secret could, and is none."""
    return not value or is_reference(value) or bool(_STAND_IN.fullmatch(value[:JUDGED]))


def is_file(value: str) -> bool:
    value = value[:JUDGED]
    # One key in 64 starts with a slash, as Base64 has that character.
    is_path = _PATH.fullmatch(value) and (value[0] != "/" or is_words(value) or _FOLDER.match(value))
    return bool(is_path or _FILE.fullmatch(value))


def is_harmless(value: str) -> bool:
    """No secret, unless its name plainly says so. A URL may still hold one."""
    value = value[:JUDGED]
    shapes = (_QUANTITY, _URL, _HOST, _DOTTED)
    return is_stand_in(value) or is_file(value) or any(shape.fullmatch(value) for shape in shapes)


def is_words(value: str) -> bool:
    """Made of words, as `db-credentials-v2` and `X-Api-Key` are."""
    return all(map(_PART.fullmatch, _SEPARATOR.split(value[:JUDGED])))


def looks_random(value: str) -> bool:
    """Tells `hunter2Xq9` from a word or a name such as `postgres` or `db-credentials-v2`."""
    value = value[:JUDGED]
    if len(value) < 8 or not _LETTER.search(value) or _TERM.fullmatch(value) or is_harmless(value):
        return False
    if is_words(value) and (_SEPARATOR.search(value) or value.isalpha()):
        return False
    return bool(_DIGIT_OR_SYMBOL.search(value)) or (len(value) >= 12 and len(_CASE_CHANGE.findall(value)) >= 3)


def looks_like_password(value: str) -> bool:
    """Could not be the next word of a sentence."""
    if _WEAK.fullmatch(value) or looks_random(value):
        return True
    if (
        len(value) < 6
        or _TERM.fullmatch(value)
        or is_harmless(value)
        or (is_words(value) and value.islower() and "-" in value)
    ):
        return False
    return bool(_DIGIT_OR_SYMBOL.search(value) and _LETTER.search(value)) and not value.isupper()


def is_no_english(word: str) -> bool:
    """Tells a password from a word that goes on with the sentence: "the password hunter", "the password file"."""
    word = word.lower()
    forms = (word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word))
    return len(word) > 3 and _GOES_ON.isdisjoint(forms) and not _INFLECTED.fullmatch(word) and "'" not in word
