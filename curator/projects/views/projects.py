from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from curator.jobs.queue import list_project_jobs
from curator.models import UNFINISHED_STATES, State
from curator.projects.services import open_demo
from curator.web.access import get_request_user, project_view
from inventory.actions.projects import create_project
from inventory.actor import Actor
from inventory.queries.projects import list_user_memberships
from inventory.queries.summary import compute_project_summary
from sensewright.errors import UserError


def manage_projects(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        try:
            actor = create_project(get_request_user(request), request.POST.get("name", ""))
        except UserError as error:
            messages.error(request, str(error))
        else:
            return redirect("project", actor.project.pk)
    return render(request, "projects/list.html", {"memberships": list_user_memberships(get_request_user(request))})


@require_POST
def redirect_to_demo(request: HttpRequest) -> HttpResponse:
    return redirect("project", open_demo(get_request_user(request)).pk)


@project_view()
def show_overview(request: HttpRequest, actor: Actor) -> HttpResponse:
    recent_jobs = list(list_project_jobs(actor)[:10])
    jobs = [
        job
        for job in recent_jobs
        if job.state in UNFINISHED_STATES or (job == recent_jobs[0] and job.state == State.FAILED)
    ]
    return render(request, "projects/overview.html", {"summary": compute_project_summary(actor), "jobs": jobs})


urlpatterns = [
    path("", manage_projects, name="projects"),
    path("demo/", redirect_to_demo, name="demo"),
    path("p/<int:project_id>/", show_overview, name="project"),
]
