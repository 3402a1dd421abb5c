from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from curator.deletion.services import (
    count_quoting_contexts,
    find_affected_backups,
    find_deletion_targets,
    find_patient_in_other_projects,
    find_targets_in_other_corpora,
    list_upgrade_backups,
    start_deletion,
)
from curator.jobs.queue import list_project_jobs
from curator.jobs.registry import Step
from curator.web.access import project_view
from curator.web.form_fields import CorpusField
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.corpora import list_project_corpora
from sensewright.errors import UserError


class DeletionForm(forms.Form):
    corpus = CorpusField(None, required=False, empty_label="Look in every corpus")
    patient = forms.CharField(label="Patient's id", required=False)
    document = forms.CharField(label="Or a document's id", required=False)


@project_view(Role.ADMIN)
def delete_text(request: HttpRequest, actor: Actor) -> HttpResponse:
    """The preview is a POST too, to keep the patient id out of URLs and logs."""
    form = DeletionForm(request.POST or None, initial={"corpus": request.GET.get("corpus")})
    form.fields["corpus"].queryset = list_project_corpora(actor)  # type: ignore[attr-defined]
    try:
        targets = find_deletion_targets(actor, **form.cleaned_data) if form.is_valid() else []
    except UserError as error:
        form.add_error(None, str(error))
        targets = []
    if not targets:
        jobs = list_project_jobs(actor).filter(step=Step.DELETE_TEXT)[:10]
        return render(request, "deletion/choose.html", {"form": form, "jobs": jobs})
    if "confirm" in request.POST:
        start_deletion(actor, targets)
        return redirect("delete-text", actor.project.pk)
    context = {
        "form": form,
        "targets": targets,
        "other_corpus_targets": find_targets_in_other_corpora(actor, **form.cleaned_data),
        "other_project_targets": find_patient_in_other_projects(actor, form.cleaned_data["patient"]),
        "upgrade_backups": list_upgrade_backups(),
        "context_count": count_quoting_contexts(actor, targets),
        "backups": find_affected_backups(targets),
    }
    return render(request, "deletion/confirm.html", context)


urlpatterns = [path("delete-text/", delete_text, name="delete-text")]
