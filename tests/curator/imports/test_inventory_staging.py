"""An inventory import computes its rows without the write lock, and applies them all or not at all."""

import pytest
from django.db import IntegrityError, connection
from django.test.utils import CaptureQueriesContext

from curator.imports.services import import_inventory, import_vocabulary
from curator.jobs import queue
from curator.models import Job, State
from inventory.actions import staging
from inventory.actions.concept_names import ConceptNaming
from inventory.actions.imports import InventoryImport
from inventory.actions.senses import edit_sense
from inventory.actions.staging import open_staging_tables
from inventory.actions.terms import save_terms
from inventory.models import Sense, SenseChange, Term, Vocabulary
from sensewright import terms
from sensewright.formats.inventory import read_inventory
from tests.support.projects import run_queued_jobs


@pytest.fixture
def write_csv(tmp_path):
    def write_rows(*rows):
        path = tmp_path / "inventory.csv"
        path.write_text("\n".join(["term,name,definition", *rows]))
        return path

    return write_rows


def run_import(team, path):
    job = import_inventory(team.admin.actor, [path])
    run_queued_jobs()
    return Job.objects.get(pk=job.pk)


def get_senses():
    return sorted(Sense.objects.values_list("term__name", "name", "definition"))


def test_apply_rows_statement_count_is_independent_of_sense_count(team, write_csv):
    statement_counts = []
    for sense_count, definition in ((3, ""), (1200, ""), (1200, "defined")):
        path = write_csv(*(f"T{n // 3},long form {n},{definition}" for n in range(sense_count)))
        inventory_import = InventoryImport(team.admin.actor, read_inventory([path]))
        senses_before = get_senses()
        with open_staging_tables():
            inventory_import.stage_rows()
            assert get_senses() == senses_before
            with CaptureQueriesContext(connection) as statements:
                inventory_import.apply_rows()
        statement_counts.append(len(statements))
        assert Sense.objects.filter(definition=definition).count() == sense_count
    assert statement_counts[0] == statement_counts[1] == statement_counts[2] - 1  # one UPDATE more
    assert SenseChange.objects.count() == 2400


def test_failure_after_the_copy_leaves_nothing(team, write_csv, monkeypatch):
    run_import(team, write_csv("CT,computed tomography,"))
    monkeypatch.setattr("curator.imports.job_handlers.inventory.build_read_notes", lambda _: 1 / 0)
    assert run_import(team, write_csv("CT,computed tomography,a scan", "MR,magnetic,")).state == State.FAILED
    assert get_senses() == [("CT", "computed tomography", "")]
    assert (Term.objects.count(), SenseChange.objects.count()) == (1, 1)


@pytest.mark.parametrize("max_stale_terms", [0, 100], ids=["staged again", "merged under the lock"])
def test_import_keeps_writes_made_after_staging(team, write_csv, monkeypatch, max_stale_terms):
    run_import(team, write_csv("CT,computed tomography,"))
    actor, stage_rows = team.admin.actor, InventoryImport.stage_rows

    def stage_then_write(inventory_import):
        stage_rows(inventory_import)
        monkeypatch.setattr(InventoryImport, "stage_rows", stage_rows)
        edit_sense(actor, Sense.objects.get(), "Clearer.", definition="edited")
        save_terms(actor, [terms.Term("MR", ("MR",), True)])
        other_import = InventoryImport(actor, read_inventory([write_csv("RA,right atrium,")]))
        with monkeypatch.context() as patch:  # another worker has its own temporary tables
            for table in staging._TABLES:
                patch.setattr(table, "name", f"other_{table.name}")
            with open_staging_tables():
                other_import.stage_rows()
                other_import.apply_rows()

    monkeypatch.setattr(InventoryImport, "stage_rows", stage_then_write)
    monkeypatch.setattr(staging, "MAX_STALE_TERMS", max_stale_terms)
    rows = ("AB,antibody,", "CT,computed tomography,imported", "MR,magnetic,", "RA,right atrium,", "US,ultrasound,")
    job = run_import(team, write_csv(*rows))
    assert "New to the project: 2 terms, 3 senses" in job.result["summary"]
    assert get_senses() == [
        ("AB", "antibody", ""),
        ("CT", "computed tomography", "edited"),
        ("MR", "magnetic", ""),
        ("RA", "right atrium", ""),
        ("US", "ultrasound", ""),
    ]
    assert len(set(Sense.objects.values_list("number"))) == 5


def test_import_cancelled_after_staging_stores_nothing(team, write_csv, monkeypatch):
    stage_rows = InventoryImport.stage_rows

    def stage_then_cancel(inventory_import):
        stage_rows(inventory_import)
        queue.stop_job(Job.objects.get(), State.CANCELLED)

    monkeypatch.setattr(InventoryImport, "stage_rows", stage_then_cancel)
    assert run_import(team, write_csv("CT,computed tomography,")).state == State.CANCELLED
    assert (Term.objects.count(), Sense.objects.count(), SenseChange.objects.count()) == (0, 0, 0)


@pytest.mark.django_db(transaction=True)
def test_failed_copy_restores_constraint_checks(team, write_csv, monkeypatch):
    monkeypatch.setattr(staging.NEW_CHANGES, "target", "missing_table")
    assert run_import(team, write_csv("CT,computed tomography,")).state == State.FAILED
    assert not Term.objects.exists()
    term_values = {"name": "CT", "key": "ct", "match_case": True}
    with pytest.raises(IntegrityError):
        Term.objects.create(project_id=0, **term_values)
    with pytest.raises(IntegrityError):
        Sense.objects.create(term=team.admin.actor.project.terms.create(**term_values), number=-1)


@pytest.fixture
def concept_files(tmp_path):
    inventory_path, vocabulary_path = tmp_path / "unnamed.csv", tmp_path / "concepts.csv"
    inventory_path.write_text("term,sense,cui\nAB,,C0000001\nCT,,C0000002\nCT,,C0000003\n")
    vocabulary_path.write_text("id,name\nC0000001,antibody\nC0000002,tomography\nC0000003,chemotherapy\n")
    return inventory_path, vocabulary_path


@pytest.mark.parametrize("max_stale_terms", [0, 100])
def test_vocabulary_import_keeps_name_edited_after_staging(team, concept_files, monkeypatch, max_stale_terms):
    run_import(team, concept_files[0])
    stage_rows = ConceptNaming.stage_rows

    def stage_then_edit(naming):
        stage_rows(naming)
        monkeypatch.setattr(ConceptNaming, "stage_rows", stage_rows)
        edit_sense(team.admin.actor, Sense.objects.get(concept="C0000002"), "Clearer.", name="edited")

    monkeypatch.setattr(ConceptNaming, "stage_rows", stage_then_edit)
    monkeypatch.setattr(staging, "MAX_STALE_TERMS", max_stale_terms)
    job = import_vocabulary(team.admin.actor, [concept_files[1]])
    run_queued_jobs()
    assert get_senses() == [("AB", "antibody", ""), ("CT", "chemotherapy", ""), ("CT", "edited", "")]
    assert "It named 2 senses" in Job.objects.get(pk=job.pk).result["summary"]
    assert SenseChange.objects.filter(reason="Named from a vocabulary.").count() == 2


def test_failed_vocabulary_import_names_no_sense(team, concept_files, monkeypatch):
    run_import(team, concept_files[0])
    monkeypatch.setattr("curator.imports.job_handlers.vocabulary.build_read_notes", lambda _: 1 / 0)
    import_vocabulary(team.admin.actor, [concept_files[1]])
    run_queued_jobs()
    assert (Sense.objects.filter(name="").count(), SenseChange.objects.count()) == (3, 3)
    assert not Vocabulary.objects.exists()
    assert not list(Vocabulary(key=Job.objects.latest("pk").key).file.parent.glob("*"))


def test_inventory_import_records_naming_as_separate_change(team, concept_files):
    import_vocabulary(team.admin.actor, [concept_files[1]])
    run_queued_jobs()
    job = run_import(team, concept_files[0])
    assert "A vocabulary named 3 senses that had only a concept id." in job.result["notes"]
    added, named = Sense.objects.get(name="antibody").changes.order_by("pk")
    assert (added.kind, "name" in added.after) == ("added", False)
    assert (named.kind, named.before, named.after) == ("edited", {"name": ""}, {"name": "antibody"})


def test_import_keeps_case_variants_from_two_files_apart(team, write_csv):
    run_import(team, write_csv("mg,milligram,"))
    job = run_import(team, write_csv("MG,myasthenia gravis,"))
    assert get_senses() == [("MG", "myasthenia gravis", ""), ("mg", "milligram", "")]
    assert list(Term.objects.values_list("match_case", flat=True)) == [True, True]
    assert len(job.result["conflicts"]) == 1
