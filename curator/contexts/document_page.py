from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from sensewright.records import Document


def render_document(request: HttpRequest, document: Document, spans: list[tuple[int, int, bool]]) -> HttpResponse:
    """Render `document` with each (start, end, is_selected) span marked, scrolled to the selected one."""
    parts, position = [], 0
    for start, end, is_selected in spans:
        parts.append((document.text[position:start], document.text[start:end], is_selected))
        position = end
    context = {
        "document": document,
        "parts": parts,
        "rest": document.text[position:],
        "is_pmid": document.id.isdecimal() and len(document.id) <= 8 and not (document.patient or document.kind),
    }
    in_dialog = "HX-Request" in request.headers
    return render(request, "contexts/document_body.html" if in_dialog else "contexts/document.html", context)
