import csv
import json
from collections import Counter

import numpy as np
import pytest

from curator.contexts.concordance import Concordance
from curator.imports.services import import_corpus
from curator.runs.services import start_run
from induction.settings import RunSettings
from inventory.actions.checks import answer_check
from inventory.models import Answer, Sample
from tests.support.projects import list_term_cards, run_queued_jobs


def get_share_counts(member, term, year=None):
    text = member.get("sense-shares", term.pk, csv="").content.decode("utf-8-sig")
    rows = [row for row in csv.DictReader(text.splitlines()) if row["year"] == (year or "all")]
    return {(row["corpus"], row["sense"], row["origin"]): int(row["occurrences"]) for row in rows}


def test_sense_shares_sum_to_the_total_per_year_and_corpus(project_with_candidates, tmp_path):
    card, admin = list_term_cards("PCA")[0], project_with_candidates.admin
    term, total = card.term_run.term, card.term_run.occurrences
    assert f"All {total} occurrences" in project_with_candidates.viewer.get("sense-shares", term.pk).text
    admin.submit_verdict(card, "new", name="<b>first")
    (tmp_path / "more.jsonl").write_text(json.dumps({"id": "a", "text": "PCA, and PCA again"}))
    import_corpus(admin.actor, [tmp_path / "more.jsonl"], "unstudied")
    run_queued_jobs()

    concordance = Concordance(card.term_run)
    assignments, indices = concordance.assignments, concordance.select_members(card)
    sample = Sample.objects.create(
        term=term, corpus=project_with_candidates.corpus, candidate=card, population=1, occurrences=1, author=admin.user
    )
    for occurrence, answer in zip(indices, (Answer.RIGHT, Answer.RIGHT, Answer.WRONG), strict=False):
        span = {
            "document": assignments.document[occurrence],
            "start": assignments.start[occurrence],
            "end": assignments.end[occurrence],
        }
        answer_check(admin.actor, sample.checks.create(**span), answer)

    assert get_share_counts(project_with_candidates.viewer, term) == {
        ("demo", "<b>first", "checked"): 2,
        ("demo", "<b>first", "assigned"): card.size - 3,
        ("demo", "", "unassigned"): total - card.size + 1,
        ("unstudied", "", "unassigned"): 2,
    }
    assert get_share_counts(project_with_candidates.viewer, term, "undated") == {("unstudied", "", "unassigned"): 2}
    for year, count in Counter(concordance.index.read_column("date", assignments.document[indices[3:]])).items():
        assert get_share_counts(project_with_candidates.viewer, term, year)["demo", "<b>first", "assigned"] == count

    page = project_with_candidates.viewer.get("sense-shares", term.pk)
    assert f"<b>{(total - card.size + 3) / (total + 2):.0%}</b> of that is unassigned" in page.text
    bars = page.context["corpus_chart"].figure["data"]
    assert [bar["name"] for bar in bars] == ["&lt;b&gt;first, checked", "&lt;b&gt;first, assigned", "unassigned"]
    assert np.sum([bar["y"] for bar in bars], axis=0) == pytest.approx([1, 1])
    assert "no chart by year" in project_with_candidates.viewer.get("sense-shares", term.pk, corpus="unstudied").text
    assert project_with_candidates.outsider.get("sense-shares", term.pk).status_code == 404


def test_occurrence_in_two_runs_counts_once_for_the_newer_run(project_with_candidates):
    old_card = list_term_cards("PCA")[0]
    term = old_card.term_run.term
    project_with_candidates.admin.submit_verdict(old_card, "new", name="older")
    start_run(project_with_candidates.admin.actor, project_with_candidates.corpus, [term.rule], RunSettings(k=1))
    run_queued_jobs()
    new_card = list_term_cards("PCA")[0]
    project_with_candidates.admin.submit_verdict(new_card, "new", name="newer")
    actual = get_share_counts(project_with_candidates.viewer, term)
    assert actual["demo", "newer", "assigned"] == new_card.size
    assert sum(actual.values()) == old_card.term_run.occurrences
