"""What the preview adds to each page: the problems that a save has brought, and the script that reloads it."""

from markupsafe import Markup

from ...bundled import bundled

_MOST_LINES = 30
_OVERLAY = Markup(
    '<details id="sc-preview" role="alert" open style="position:fixed;inset:auto 0 0;z-index:1000;max-height:45vh;'
    'overflow:auto;padding:.6em 1em;border-top:4px solid {};background:#1c2026;color:#fff;font:14px/1.5 system-ui">'
    '<summary style="font-weight:600;cursor:pointer">{}</summary><pre style="margin:.5em 0 0;white-space:pre-wrap;'
    'overflow-wrap:anywhere;font:13px/1.5 monospace">{}</pre></details>'
)


def with_overlay(html: bytes, version: int, lines: list[str], *, is_stale: bool) -> bytes:
    shown = "\n".join([*lines[:_MOST_LINES], *[f"And {len(lines) - _MOST_LINES:,} more."] * (len(lines) > _MOST_LINES)])
    title = "This is the last good build. To see your changes, fix:" if is_stale else "Your changes have warnings:"
    overlay = _OVERLAY.format("#ff6b72" if is_stale else "#ffc94d", title, shown) if lines else ""
    script = (bundled("templates") / "preview.js").read_text("utf-8")
    added = f'{overlay}<script data-version="{version}">{script}</script>'.encode()
    before, end, after = html.rpartition(b"</body>")
    return before + added + end + after if end else html + added
