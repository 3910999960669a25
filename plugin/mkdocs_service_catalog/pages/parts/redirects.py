"""An address that only leads to another."""

from functools import partial

from ...urls import Urls
from ..context import Attachment, Context, Publisher


def redirect(folder: str, target: str, title: str, anchor: str = "") -> Attachment:
    return Attachment(
        f"{folder}/index.html", partial(_content, folder, target, title, anchor), "" if anchor else target
    )


def _content(folder: str, target: str, title: str, anchor: str, context: Context, publisher: Publisher) -> list[bytes]:
    url = Urls(context.layout, folder).page(target) + (anchor and f"#{anchor}")
    return [publisher.html(context.document("redirect.html", folder, title, url=url))]
