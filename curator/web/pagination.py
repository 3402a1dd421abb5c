from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

PAGE_SIZE = 50


def get_page(request: HttpRequest, rows: Any, size: int = PAGE_SIZE) -> Page:
    """Return the page of `rows` that the `page` parameter selects. `web/pager.html` renders its links."""
    return Paginator(rows, size).get_page(request.POST.get("page") or request.GET.get("page"))
