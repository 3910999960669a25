"""CommonMark with GitHub's tables, bare links, diagrams and anchors."""

import re
from itertools import pairwise

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("gfm-like")
assert _PARSER.linkify
# Otherwise `values.sh` and `kube-system.svc` would be links.
_PARSER.linkify.set({"fuzzy_link": False, "fuzzy_email": False})


def commonmark_html(text: str) -> str:
    tokens, counts = _PARSER.parse(text), dict[str, int]()
    for token, inner in pairwise(tokens):
        if token.type == "heading_open":
            words = "".join(part.content for part in inner.children or () if part.type in ("text", "code_inline"))
            anchor = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-") or "section"
            counts[anchor] = counts.get(anchor, -1) + 1
            token.attrSet("id", f"{anchor}-{counts[anchor]}" if counts[anchor] else anchor)
    html: str = _PARSER.renderer.render(tokens, _PARSER.options, {})
    return html.replace('<pre><code class="language-mermaid">', '<pre class="mermaid"><code>')
