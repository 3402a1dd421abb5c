from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseStopPolling, trigger_client_event

from curator.jobs import queue
from curator.web.access import project_view, redirect_to_referrer
from inventory.actor import Actor
from inventory.models import Role


@project_view()
def show_job_progress(request: HttpRequest, actor: Actor, job_id: int) -> HttpResponse:
    """`jobs/job.html` polls this. When the job ends, `page.js` reloads the page."""
    job = get_object_or_404(queue.list_project_jobs(actor), pk=job_id)
    if not job.is_active:
        return trigger_client_event(HttpResponseStopPolling(), "job-ended", after="settle")
    return render(request, "jobs/job_progress.html", {"job": job})


@project_view(Role.ADMIN)
@require_POST
def cancel_job(request: HttpRequest, actor: Actor, job_id: int) -> HttpResponse:
    queue.cancel_job(actor, get_object_or_404(queue.list_project_jobs(actor), pk=job_id))
    return redirect_to_referrer(request, actor.project.pk)


urlpatterns = [
    path("jobs/<int:job_id>/", show_job_progress, name="job"),
    path("jobs/<int:job_id>/cancel/", cancel_job, name="cancel-job"),
]
