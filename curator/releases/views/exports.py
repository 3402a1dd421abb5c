from django.http import FileResponse, HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.urls import path

from curator.releases.exports import export_to_file
from curator.web.access import project_view
from inventory.actor import Actor
from inventory.queries.activity import list_user_exports
from inventory.queries.releases import get_release_by_number, list_project_releases
from inventory.queries.terms import list_project_terms
from sensewright.formats.export import EXPORT_FORMATS


@project_view()
def handle_export(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    if request.method == "POST":
        return _download_export(request, actor)
    context = {
        "formats": EXPORT_FORMATS,
        "releases": list_project_releases(actor),
        "has_terms": list_project_terms(actor).exists(),
        "last_export": list_user_exports(actor).first(),
    }
    return render(request, "releases/export.html", context)


def _download_export(request: HttpRequest, actor: Actor) -> FileResponse:
    format_name, number = request.POST.get("format", ""), request.POST.get("release")
    release = get_release_by_number(actor, number) if number else None
    file, file_name = export_to_file(actor, format_name, with_contexts="contexts" in request.POST, release=release)
    return FileResponse(file, as_attachment=True, filename=file_name)


urlpatterns = [path("export/", handle_export, name="export")]
