"""Built-in template filters."""

import re
from pathlib import PurePath

from django import template

from inventory.models import Context
from sensewright.formatting import format_count
from sensewright.snippets import split_window

register = template.Library()

CONTEXT_WIDTH = 130


@register.filter
def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


@register.filter
def file_name(path: str) -> str:
    return PurePath(path).name


@register.filter
def context_window(context: Context, width: int = CONTEXT_WIDTH) -> dict[str, str]:
    """Return the text around the term. A side truncated at `width` loses its partial word."""
    left, hit, right = split_window(context.text, context.start, context.end, width, width)
    if len(left) == width:
        left = "…" + re.sub(r"^\S+(?=\s)", "", left)
    if len(right) == width:
        right = re.sub(r"(?<=\s)\S+\Z", "", right) + "…"
    return {"left": left, "hit": hit, "right": right}


register.filter("counted", format_count)
