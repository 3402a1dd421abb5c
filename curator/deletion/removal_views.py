"""The pages that confirm the deletion of a run, a term or a project."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from curator.deletion.projects import delete_project, find_project_backups
from curator.deletion.runs import delete_run
from curator.deletion.services import list_upgrade_backups
from curator.deletion.terms import delete_term
from curator.web.access import project_view
from curator.web.lookups import get_run, get_term
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.progress import compute_progress
from inventory.queries.removal import count_term_contents, list_single_term_runs
from inventory.queries.summary import compute_project_summary


@project_view(Role.ADMIN)
def confirm_run_deletion(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    run = get_run(actor, number)
    if request.method != "POST":
        return render(request, "deletion/run.html", {"run": run, "progress": compute_progress(actor, run)})
    delete_run(actor, run)
    messages.success(request, f"Deleted run {number}. Its decisions still apply.")
    return redirect("runs", actor.project.pk)


@project_view(Role.ADMIN)
def confirm_term_deletion(request: HttpRequest, actor: Actor, term_id: int) -> HttpResponse:
    term = get_term(actor, term_id)
    if request.method != "POST":
        context = {"term": term, "counts": count_term_contents(actor, term), "runs": list_single_term_runs(actor, term)}
        return render(request, "deletion/term.html", context)
    delete_term(actor, term)
    messages.success(request, f"Deleted the term “{term.name}”.")
    return redirect("inventory", actor.project.pk)


@project_view(Role.ADMIN)
def confirm_project_deletion(request: HttpRequest, actor: Actor) -> HttpResponse:
    project, backups = actor.project, find_project_backups(actor.project)
    if request.method == "POST" and request.POST.get("name", "").split() == project.name.split():
        delete_project(actor)
        messages.success(request, "Deleted the project.")
        for backup in backups:
            messages.warning(request, f"The backup {backup.file} may still hold it. Ask the operator to replace it.")
        return redirect("projects")
    context = {
        "is_name_wrong": request.method == "POST",
        "summary": compute_project_summary(actor),
        "counts": count_term_contents(actor),
        "backups": backups,
        "upgrade_backups": list_upgrade_backups(),
    }
    return render(request, "deletion/project.html", context)


urlpatterns = [
    path("runs/<int:number>/delete/", confirm_run_deletion, name="delete-run"),
    path("terms/<int:term_id>/delete/", confirm_term_deletion, name="delete-term"),
    path("delete/", confirm_project_deletion, name="delete-project"),
]
