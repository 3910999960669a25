"""Tells a secret from an ordinary value. What people write is masked, and what is imported is private by default."""

from .harmless import shown_of, shown_path
from .masker import Masker, mask_text, mask_value
from .names import is_secret
from .tokens import is_made_of_words, public_host, public_url, with_public_urls, without_tokens
from .values import MASK, Span

__all__ = [
    "MASK",
    "Masker",
    "Span",
    "is_made_of_words",
    "is_secret",
    "mask_text",
    "mask_value",
    "public_host",
    "public_url",
    "shown_of",
    "shown_path",
    "with_public_urls",
    "without_tokens",
]
