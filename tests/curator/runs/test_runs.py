import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curator.imports.services import import_corpus
from curator.models import Job, State
from curator.runs.services import start_run
from curator.runs.spellings import apply_spelling_selection
from induction.index import Index
from induction.settings import RunSettings
from inventory.models import Candidate, TermRun
from sensewright.terms import Term
from tests.support.projects import list_term_cards, run_queued_jobs


def post_run_form(team, terms, **fields):
    return team.admin.post("new-run", corpus=team.corpus.pk, terms=terms, start="", **fields)


def test_absent_and_rare_terms_are_reported_and_do_not_fail_the_run(project_with_corpus):
    post_run_form(project_with_corpus, "PCA\nXYZZY\nthoracotomy")
    run_queued_jobs()
    statuses = dict(TermRun.objects.values_list("term__name", "status"))
    assert statuses == {"PCA": "found", "XYZZY": "absent", "thoracotomy": "too-rare"}
    assert (
        "Too rare (copies of a passage count once): 1. Not in the corpus: 1."
        in project_with_corpus.viewer.get("run", 1).text
    )


def test_run_page_explains_that_duplicate_passages_count_once(project_with_corpus, tmp_path):
    (file := tmp_path / "copies.csv").write_text(
        "id,text\n" + "".join(f"copy{n},The XYZ pump was checked again by the night nurse today.\n" for n in range(30))
    )
    import_corpus(project_with_corpus.admin.actor, [file], "demo")
    run_queued_jobs()
    post_run_form(project_with_corpus, "XYZ")
    run_queued_jobs()
    assert "Copies of a passage count once" in project_with_corpus.viewer.get("run", 1).text


def test_empty_term_list_selects_all_inventory_terms(project_with_corpus):
    post_run_form(project_with_corpus, "")
    assert TermRun.objects.count() == 5


def test_entered_term_matches_inventory_term_ignoring_case(project_with_corpus):
    post_run_form(project_with_corpus, "Mole")
    assert TermRun.objects.get().term.senses.count() == 2


def test_selected_spellings_are_counted_matched_and_saved(project_with_corpus, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Give PO. Then PO again, or p.o. as needed. The river po. " * 3)
    import_corpus(project_with_corpus.admin.actor, [notes], "notes")
    run_queued_jobs()
    project_with_corpus.corpus = project_with_corpus.project.corpora.get(name="notes")
    rows = project_with_corpus.admin.post("new-run", corpus=project_with_corpus.corpus.pk, terms="PO").context["rows"]
    assert sorted(rows[0][1]) == [("PO", 6, True), ("p.o.", 3, False), ("po", 3, False)]
    selection = {"offered:PO": ["PO", "p.o.", "po"], "ticked:PO": ["PO", "p.o."]}
    post_run_form(project_with_corpus, "PO", shown="PO", include="PO", **selection)
    run_queued_jobs()
    assert TermRun.objects.get().occurrences == 9
    assert project_with_corpus.project.terms.get(name="PO").spellings == ["PO", "p.o."]


@pytest.mark.parametrize("selected", [["mole"], ["mole", "Mole"], ["moles"], ["mole", "Mole", "moles", "Moles"], []])
def test_term_matches_exactly_the_selected_spellings(selected):
    offered = ["mole", "Mole", "moles", "Moles"]
    term = apply_spelling_selection(Term.from_name("mole"), offered, selected)
    assert [spelling for spelling in offered if term.pattern.fullmatch(spelling)] == selected


def test_invalid_setting_shows_an_error_and_creates_no_run(project_with_corpus):
    assert "must be from 1 to" in post_run_form(project_with_corpus, "PCA", k=0).text
    assert "Select a valid choice" in post_run_form(project_with_corpus, "PCA", vectors="/etc/hostname").text
    assert not project_with_corpus.project.runs.exists()


def test_retry_of_cancelled_run_preserves_completed_terms(project_with_corpus):
    post_run_form(project_with_corpus, "PCA\nmole\nRA")
    run_queued_jobs(max_jobs=2)
    completed_cards = list_term_cards("PCA")
    project_with_corpus.annotator.submit_verdict(completed_cards[0], "unclear")
    project_with_corpus.admin.post("cancel-job", Job.objects.get(run__number=1, parent=None).pk)
    run_queued_jobs()
    assert TermRun.objects.filter(status="pending").count() == 2
    project_with_corpus.admin.post("try-run-again", 1)
    run_queued_jobs()
    assert not TermRun.objects.filter(status="pending").exists()
    assert list_term_cards("PCA") == completed_cards
    assert completed_cards[0].verdicts.exists()


@pytest.mark.parametrize("method", ["auto", "sparse-coding"])
def test_run_is_deterministic_per_seed(project_with_corpus, method):
    def induce_cards():
        job = start_run(
            project_with_corpus.admin.actor, project_with_corpus.corpus, [Term.from_name("MS")], RunSettings(method)
        )
        run_queued_jobs()
        job.refresh_from_db()
        assert job.state == State.DONE
        return list(Candidate.objects.filter(term_run__run=job.run).values_list("size", "profile"))

    expected = induce_cards()
    assert len(expected) > 1
    assert induce_cards() == expected


def test_card_contexts_support_typical_random_and_borderline_samples(project_with_candidates):
    card = list_term_cards("PCA")[0]

    def get_probabilities(sample):
        return [
            line.p
            for line in project_with_candidates.viewer.get("card-contexts", card.pk, sample=sample).context["lines"]
        ]

    all_probabilities = get_probabilities("all")
    assert len(all_probabilities) == card.size
    assert (get_probabilities("typical")[0], get_probabilities("borderline")[0]) == (
        max(all_probabilities),
        min(all_probabilities),
    )
    assert set(get_probabilities("random")) <= set(all_probabilities)


def test_survey_lists_missing_senses_and_prefills_the_run_form(project_with_corpus):
    project_with_corpus.admin.post("survey")
    run_queued_jobs()
    page = project_with_corpus.admin.get("survey")
    assert "patient-controlled analgesia" in page.text
    assert "PCA" in page.context["selected_terms"]
    assert (
        "Tick at least one term"
        in project_with_corpus.admin.post("new-run", corpus=project_with_corpus.corpus.pk, term="").text
    )
    spellings = project_with_corpus.admin.post("new-run", corpus=project_with_corpus.corpus.pk, term=["", "PCA", "RA"])
    assert [term.name for term, _ in spellings.context["rows"]] == ["PCA", "RA"]
    assert 'name="terms" value="PCA\nRA"' in spellings.text


def test_uploaded_vectors_resolve_after_the_data_directory_moves(project_with_corpus, settings, tmp_path):
    words = Index(project_with_corpus.corpus.directory).words.array.to_pylist()
    rows = np.random.default_rng(0).normal(size=(len(words), 8)).round(3)
    lines = [f"{len(words)} 8", *(" ".join(map(str, [word, *row])) for word, row in zip(words, rows, strict=True))]
    project_with_corpus.admin.post("upload-vectors", files=SimpleUploadedFile("own.txt", "\n".join(lines).encode()))
    (choice,) = (
        item
        for item in project_with_corpus.admin.call_api("GET", "/vectors").json()["items"]
        if item["label"] == "own.txt"
    )
    project_with_corpus.admin.call_api(
        "POST", "/runs", {"corpus_id": project_with_corpus.corpus.pk, "terms": ["PCA"], "vectors": choice["value"]}
    )
    project_with_corpus.admin.post("cancel-job", Job.objects.latest("pk").pk)
    settings.HOME = settings.HOME.rename(tmp_path / "restored")
    project_with_corpus.admin.post("try-run-again", 1)
    run_queued_jobs()
    assert "own.txt vectors" in project_with_corpus.viewer.get("run", 1).text
    assert list_term_cards("PCA")
