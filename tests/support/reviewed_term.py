"""Reviewing, editing and exporting the demo's term PCA through the API and the review page."""

import io

from curator.imports.services import import_inventory
from curator.releases.exports import export_inventory
from curator.runs.services import start_run
from induction.settings import RunSettings
from inventory.models import Sense, SenseChange
from tests.support.projects import list_term_cards, run_queued_jobs

# The term's cards have 22, 21, 14 and 12 occurrences. The second and fourth are imported senses.
ANALGESIA, ANALYSIS, CANCER, ARTERY = range(4)


def find_sense(name_part):
    return Sense.objects.get(term__name="PCA", term__project__name="Cardiology", name__icontains=name_part)


def submit_verdict(team, card_index, kind, **fields):
    response = team.annotator.submit_verdict(list_term_cards("PCA")[card_index], kind, **fields)
    assert response.status_code == 200, response.text


def accept_all_cards(team):
    submit_verdict(team, ANALGESIA, "new", name="analgesia")
    submit_verdict(team, ANALYSIS, "wholly", sense=find_sense("component").pk)
    submit_verdict(team, CANCER, "new", name="prostate cancer")
    submit_verdict(team, ARTERY, "wholly", sense=find_sense("cerebral").pk)


def repeat_run(team, **settings):
    rule = team.project.terms.get(name="PCA").rule
    run = start_run(team.admin.actor, team.corpus, [rule], RunSettings(**settings)).run
    run_queued_jobs()
    return run


def call_api(team, method, path, body=None, **query):
    response = team.admin.call_api(method, path, body, **query)
    assert response.status_code < 300, response.text
    return response.json() if response.content else None


def change_sense(team, sense, action, **fields):
    """Call the editor's `action` on `sense`, and return the id of the history entry."""
    call_api(team, "POST", f"/senses/{sense.pk}/{action}", {"reason": "Tested.", **fields})
    return SenseChange.objects.filter(origin="editor").latest("pk").pk


def revert_change(team, change_id):
    call_api(team, "POST", f"/history/{change_id}/revert", {"reason": ""})
    return SenseChange.objects.get(reverts=change_id).pk


def export_bytes(actor, format_name="json", **options):
    file = io.BytesIO()
    export_inventory(actor, format_name, file, **{"with_contexts": format_name == "json"} | options)
    return file.getvalue()


def import_bytes(actor, path, content):
    path.write_bytes(content)
    job = import_inventory(actor, [path])
    run_queued_jobs()
    job.refresh_from_db()
    assert job.state == "done", job.error
    return job.result
