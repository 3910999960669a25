"""A caveat is a sentence. A plain one says that some settings are unknown, and these say more or less than that."""

from typing import Any


class HidesObjects(str):
    """Whole objects may be missing, as those of a remote base."""


class Remark(str):
    """Nothing is unknown."""


def caveat_record(text: str) -> dict[str, Any]:
    hides = "objects" if isinstance(text, HidesObjects) else "nothing" if isinstance(text, Remark) else ""
    return {"text": str(text), "hides": hides} if hides else {"text": text}
