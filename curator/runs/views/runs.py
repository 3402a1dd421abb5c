from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from curator.jobs.queue import list_project_jobs
from curator.runs.services import continue_run
from curator.web.access import project_view
from curator.web.pagination import get_page
from inventory.actor import Actor
from inventory.models import Role, TermRun
from inventory.queries.runs import (
    annotate_superseded_cards,
    compute_run_totals,
    list_active_term_runs,
    list_all_runs,
    list_project_runs,
)


@project_view()
def list_runs(request: HttpRequest, actor: Actor) -> HttpResponse:
    page = get_page(request, list_project_runs(actor), 20)
    totals = compute_run_totals(actor, list(page))
    latest_jobs = {job.run_id: job for job in list_project_jobs(actor).filter(run__in=list(page)).order_by("pk")}
    rows = [(run, totals[run.pk], latest_jobs.get(run.pk)) for run in page]
    return render(request, "runs/list.html", {"page": page, "rows": rows})


@project_view()
def show_run(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    run = get_object_or_404(list_all_runs(actor), number=number)
    if run.deleted_at:  # its judged cards still link here
        return render(request, "runs/deleted.html", {"run": run})
    run_terms = annotate_superseded_cards(list_active_term_runs(actor).filter(run=run))
    status = request.GET.get("status")
    context = {
        "run": run,
        "job": list_project_jobs(actor).filter(run=run).first(),
        "totals": compute_run_totals(actor, [run])[run.pk],
        "page": get_page(request, run_terms.filter(status=status) if status in TermRun.Status.values else run_terms),
        "first_open": run_terms.filter(open_cards__gt=0).first(),
    }
    return render(request, "runs/detail.html", context)


@project_view(Role.ADMIN)
@require_POST
def retry_run(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    continue_run(actor, get_object_or_404(list_project_runs(actor), number=number))
    return redirect("run", actor.project.pk, number)


urlpatterns = [
    path("runs/", list_runs, name="runs"),
    path("runs/<int:number>/", show_run, name="run"),
    path("runs/<int:number>/again/", retry_run, name="try-run-again"),
]
