"""Tells a password from the word that goes on with a sentence about one: "the password hunter", "the password file"."""

import re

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


def is_no_english(word: str) -> bool:
    word = word.lower()
    forms = (word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word))
    return len(word) > 3 and _GOES_ON.isdisjoint(forms) and not _INFLECTED.fullmatch(word) and "'" not in word
