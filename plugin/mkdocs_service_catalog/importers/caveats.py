"""A caveat is a sentence. A plain one says that some settings are unknown, and these say more or less than that."""

import re
from typing import Any

from ..model.secrets import is_made_of_words


class HidesObjects(str):
    """Whole objects may be missing, as those of a remote base."""


class Remark(str):
    """Nothing is unknown."""


def is_field_name(key: str) -> bool:
    """Whether a caveat may quote it. An unquoted comma makes a key of the rest of a value, which may be private."""
    return bool(re.fullmatch(r"[A-Za-z]{1,40}", key)) and is_made_of_words(key)


def caveat_record(text: str) -> dict[str, Any]:
    hides = "objects" if isinstance(text, HidesObjects) else "nothing" if isinstance(text, Remark) else ""
    return {"text": str(text), "hides": hides} if hides else {"text": text}
