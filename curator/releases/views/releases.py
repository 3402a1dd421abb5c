from collections import Counter

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from curator.jobs.queue import list_project_jobs
from curator.jobs.registry import Step
from curator.models import State
from curator.releases.services import count_contexts, load_release_inventory, start_release
from curator.web.access import project_view
from curator.web.pagination import get_page
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.releases import diff_releases, get_release_by_number, list_project_releases
from inventory.queries.senses import list_active_senses


@project_view()
def show_releases(request: HttpRequest, actor: Actor) -> HttpResponse:
    job = list_project_jobs(actor).filter(step=Step.MAKE_RELEASE).first()
    context = {
        "page": get_page(request, list_project_releases(actor)),
        "job": job if job and (job.is_active or job.state == State.FAILED) else None,
        "has_senses": list_active_senses(actor).exists(),
    }
    return render(request, "releases/list.html", context)


@project_view(Role.ADMIN)
@require_POST
def submit_release(request: HttpRequest, actor: Actor) -> HttpResponse:
    start_release(actor, request.POST.get("note", ""))
    return redirect("releases", actor.project.pk)


@project_view()
def show_release(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    release = get_object_or_404(list_project_releases(actor), number=number)
    inventory = load_release_inventory(actor, release)
    context = {
        "release": release,
        "paragraphs": inventory.statement.split("\n\n"),
        "page": get_page(request, inventory.terms),
        "contexts": count_contexts(actor, release),
    }
    return render(request, "releases/detail.html", context)


@project_view()
def compare_releases(request: HttpRequest, actor: Actor) -> HttpResponse:
    """Compare the releases `from` and `to`, by default the last two."""
    new_release = get_release_by_number(actor, request.GET.get("to", "latest"))
    old_release = get_release_by_number(actor, request.GET.get("from", str(max(new_release.number - 1, 1))))
    differences = diff_releases(old_release, new_release)
    context = {
        "old_release": old_release,
        "new_release": new_release,
        "releases": list_project_releases(actor),
        "counts": Counter(difference.kind for difference in differences),
        "page": get_page(request, differences),
    }
    return render(request, "releases/differences.html", context)


urlpatterns = [
    path("releases/", show_releases, name="releases"),
    path("releases/new/", submit_release, name="make-release"),
    path("releases/differences/", compare_releases, name="release-differences"),
    path("releases/<int:number>/", show_release, name="release"),
]
