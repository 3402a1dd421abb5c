import io
import json
import zipfile
from uuid import uuid4

import pytest
from django.db.models import F

from curator.deletion.services import find_deletion_targets, start_deletion
from curator.imports.services import import_inventory
from curator.releases.services import (
    build_release_draft,
    count_contexts,
    load_release_inventory,
    make_release,
    publish_release,
)
from inventory.models import Activity, Context, Corpus, Release, Sense
from inventory.queries.releases import diff_releases
from inventory.release_format import load_release_references
from sensewright.formats.export import EXPORT_FORMATS
from tests.support.projects import list_term_cards, run_queued_jobs

CASI = "RA|room air|RA|15|16|PLAN|Zanzibar 98 on RA today.\n"


@pytest.fixture
def project_with_release(project_with_candidates, tmp_path):
    """The project with `release`: one imported context, and those of a card accepted as "pain pump"."""
    (tmp_path / "casi.txt").write_text(CASI)
    import_inventory(project_with_candidates.admin.actor, [tmp_path / "casi.txt"])
    project_with_candidates.annotator.submit_verdict(list_term_cards("PCA")[0], "new", name="pain pump")
    run_queued_jobs()
    project_with_candidates.admin.post("make-release", note="For the paper")
    run_queued_jobs()
    project_with_candidates.release = Release.objects.get()
    return project_with_candidates


def download_export(member, format, **fields):
    content = b"".join(member.post("export", format=format, **fields).streaming_content)
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    return content.decode()


def list_contexts(inventory):
    return [context for entry in inventory.terms for sense in entry.senses for context in sense.contexts]


def test_release_has_statement_and_is_immutable(project_with_release):
    page = project_with_release.viewer.get("release", 1).text
    for expected_text in (
        "For the paper",
        "“demo” (258 documents",
        "method auto",
        "seed: 0",
        "1 as new",
        ": annotator",
    ):
        assert expected_text in page
    initial_export = download_export(project_with_release.admin, "json", release=1, contexts="on")
    assert json.loads(initial_export)["statement"].startswith("Cardiology, release 1, was made on")
    project_with_release.annotator.submit_verdict(list_term_cards("PCA")[0], "unclear")
    Sense.objects.update(definition="Changed since.")
    assert "pain pump" not in download_export(project_with_release.admin, "json")
    assert download_export(project_with_release.admin, "json", release=1, contexts="on") == initial_export


def test_release_matches_inventory_at_creation(project_with_release):
    current, first = (
        json.loads(download_export(project_with_release.admin, "json", release=n, contexts="on")) for n in ("", 1)
    )
    assert first["terms"] == current["terms"]
    inventory = load_release_inventory(
        project_with_release.viewer.actor, project_with_release.release, with_contexts=True
    )
    assert {context.origin for context in list_contexts(inventory)} == {"imported", "assigned"}


def test_publish_release_rebuilds_stale_draft(project_with_candidates):
    draft = build_release_draft(project_with_candidates.admin.actor)
    project_with_candidates.annotator.submit_verdict(list_term_cards("PCA")[0], "new", name="pain pump")
    release = publish_release(project_with_candidates.admin.actor, draft, "")
    assert list(load_release_references(release).senses) == [Sense.objects.get(name="pain pump").public_id]


def test_release_differences_work_in_both_directions(project_with_release):
    project_with_release.annotator.submit_verdict(list_term_cards("mole")[0], "new", name="dark spot")
    Sense.objects.filter(name="room air").update(name="ambient air")
    second = make_release(project_with_release.admin.actor)
    forward = diff_releases(project_with_release.release, second)
    assert [(difference.kind, difference.sense) for difference in forward] == [
        ("added", "dark spot"),
        ("changed", "ambient air"),
    ]
    assert [difference.kind for difference in diff_releases(second, project_with_release.release)] == [
        "removed",
        "changed",
    ]
    assert "<del>room air</del> → <ins>ambient air</ins>" in project_with_release.viewer.get("release-differences").text
    assert "There is no release" in project_with_release.viewer.get("release-differences", to="9").text


def test_release_reports_deleted_contexts(project_with_release, monkeypatch):
    monkeypatch.setattr("curator.deletion.job_handlers._clear_free_pages", lambda: None)  # not in a transaction
    actor, release = project_with_release.admin.actor, project_with_release.release
    all_contexts = list_contexts(load_release_inventory(actor, release, with_contexts=True))
    deleted_id = all_contexts[0].document or all_contexts[1].document
    start_deletion(actor, find_deletion_targets(actor, None, document=deleted_id))
    run_queued_jobs()
    remaining_contexts = list_contexts(load_release_inventory(actor, release, with_contexts=True))
    assert remaining_contexts == [context for context in all_contexts if context.document != deleted_id]
    assert count_contexts(actor, release).gone == len(all_contexts) - len(remaining_contexts) > 0

    start_deletion(actor, find_deletion_targets(actor, project_with_release.corpus))
    run_queued_jobs()
    Context.objects.all().delete()
    assert "pain pump" in download_export(project_with_release.admin, "json", release=1, contexts="on")
    for page in (project_with_release.viewer.get("release", 1), project_with_release.admin.get("export")):
        assert f"has been deleted: {len(all_contexts)} of {len(all_contexts)}." in page.text


def test_release_ignores_rows_with_reused_primary_keys(project_with_release):
    Context.objects.update(row=7, text="Another passage with RA in it.")
    Corpus.objects.update(key=uuid4())
    assert not list_contexts(
        load_release_inventory(project_with_release.admin.actor, project_with_release.release, with_contexts=True)
    )


def test_release_with_newer_format_is_rejected(project_with_release):
    Release.objects.update(version=F("version") + 1)
    assert "upgrade to open it" in project_with_release.viewer.get("release", 1).text


def test_release_rejects_empty_inventory(team):
    team.admin.post("make-release")
    run_queued_jobs()
    assert "no senses to release" in team.admin.get("releases").text
    assert team.adjudicator.post("make-release").status_code == 403


def test_export_of_contexts_requires_admin_and_is_logged(project_with_release):
    contexts = list_contexts(
        load_release_inventory(project_with_release.admin.actor, project_with_release.release, with_contexts=True)
    )
    assigned = next(context for context in contexts if context.origin == "assigned")
    private_texts = ("Zanzibar", assigned.document, assigned.text[: assigned.start][-30:] or assigned.text[5:40])
    for name, format in EXPORT_FORMATS.items():
        for release in ("", 1):
            if format.contexts == "always":
                assert (
                    "holds corpus text" in project_with_release.admin.post("export", format=name, release=release).text
                )
            else:
                content = download_export(project_with_release.viewer, name, release=release)
                assert "pain pump" in content
                assert not any(secret in content for secret in private_texts)
            if format.contexts != "never":
                form_data = {"format": name, "release": release, "contexts": "on"}
                assert project_with_release.adjudicator.post("export", **form_data).status_code == 403
                assert "Zanzibar" in download_export(project_with_release.admin, **form_data)
    activity_rows = Activity.objects.values_list("user__username", "with_text")
    assert sorted(activity_rows) == [("admin", True)] * 6 + [("viewer", False)] * 14


def test_export_notes_are_shown_only_to_exporter(project_with_corpus):
    Sense.objects.filter(pk=Sense.objects.first().pk).update(name="this|that")
    download_export(project_with_corpus.viewer, "ctakes")
    notes = Activity.objects.get().notes
    assert any("|" in note for note in notes)
    assert all(note[:20] in project_with_corpus.viewer.get("export").text for note in notes)
    assert notes[0] not in project_with_corpus.annotator.get("export").text


def test_activity_lists_opened_documents_and_exports_for_admins(project_with_candidates):
    opened_document = project_with_candidates.annotator.get(
        "document", list_term_cards("PCA")[0].term_run_id, 0
    ).context["document"]
    download_export(project_with_candidates.viewer, "csv")
    page = project_with_candidates.admin.get("activity").text
    assert f"Opened document {opened_document.id} of “demo”" in page
    assert "Exported the current inventory as CSV" in page
    assert "Exported the" not in project_with_candidates.admin.get("activity", person="annotator").text
    assert "Opened document" not in project_with_candidates.admin.get("activity", action="exported").text
    assert project_with_candidates.adjudicator.get("activity").status_code == 403
