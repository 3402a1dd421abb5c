import sqlite3
from contextlib import closing

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from inventory.models import Sense, Vocabulary
from inventory.queries.vocabularies import compute_coverage, search_concepts
from tests.support.projects import list_term_cards, run_queued_jobs

CONCEPTS = """id,name,synonyms
C0000001,Patient-Controlled Analgesia,PCA|analgesia on demand
C0000002,Analgesia,
C0000003,Ménière's disease,
C0000004,Prostate carcinoma,prostate cancer
C0000005,Naevus,
"""
UNNAMED_SENSES = "term,sense,cui\nXY,,C0000002\nXY,,C0000003|C0000005\nXY,,C0000009\nXY,own name,C0000004\n"


def upload_file(team, purpose, content, name="mini.csv"):
    team.admin.post(f"upload-{purpose}", files=SimpleUploadedFile(name, content.encode()))
    run_queued_jobs()


@pytest.mark.parametrize("order", [1, -1])
def test_unnamed_senses_are_named_in_either_import_order(team, order):
    for purpose, content in [("inventory", UNNAMED_SENSES), ("vocabulary", CONCEPTS)][::order]:
        upload_file(team, purpose, content)
    upload_file(team, "inventory", UNNAMED_SENSES)
    names = list(Sense.objects.order_by("number").values_list("name", flat=True))
    assert names == ["Analgesia", "Ménière's disease + Naevus", "", "own name"]


@pytest.mark.parametrize(
    ("query", "expected_ids"),
    [
        ("analgesia", "21"),
        ("controlled pat", "1"),
        ("c0000004", "4"),
        ("meniere", "3"),
        ('"prostate" AND (', ""),
        ("prostate* ^cancer", "4"),
        (" - ", ""),
    ],
)
def test_search_concepts_matches_id_name_and_word_prefixes(team, query, expected_ids):
    upload_file(team, "vocabulary", CONCEPTS)
    assert "".join(match.concept.id[-1] for match in search_concepts(team.annotator.actor, query)) == expected_ids


def test_coverage_reports_matches_by_name_and_link(project_with_candidates):
    upload_file(project_with_candidates, "vocabulary", CONCEPTS)
    names = ("Analgesia on demand", "prostate cancer")
    for card, name in zip(
        [*list_term_cards("PCA")[:2], list_term_cards("mole")[0]], [*names, "dark spot"], strict=True
    ):
        project_with_candidates.annotator.submit_verdict(card, "new", name=name)

    def get_coverage_by_name():
        rows = compute_coverage(project_with_candidates.viewer.actor, Vocabulary.objects.get())
        return {row.sense.name: (row.by, row.lists_term) for row in rows}

    assert get_coverage_by_name() == {names[0]: ("name", True), names[1]: ("name", False), "dark spot": ("", False)}
    missing_page = project_with_candidates.viewer.get("vocabularies", show="lacks").text
    assert ("dark spot" in missing_page, "prostate" in missing_page) == (True, False)

    sense = Sense.objects.get(name="dark spot")
    assert 'value="C0000005"' in project_with_candidates.annotator.get("search-concepts", sense.pk, q="naev").text
    assert project_with_candidates.viewer.post("link-sense", sense.pk, concept="C0000005").status_code == 403
    project_with_candidates.annotator.post("link-sense", sense.pk, concept="C0000005")
    assert get_coverage_by_name()["dark spot"] == ("link", False)
    assert project_with_candidates.annotator.post("link-sense", sense.pk, concept="C0000002").status_code == 403
    project_with_candidates.adjudicator.post("link-sense", sense.pk, concept="C0000002")
    assert Sense.objects.get(pk=sense.pk).concept == "C0000002"


def test_replacing_or_removing_vocabulary_deletes_its_file(team, settings):
    upload_file(team, "vocabulary", CONCEPTS)
    upload_file(team, "vocabulary", "id,name\nD1,One\n")
    vocabulary = Vocabulary.objects.get(concepts=1)
    assert list(settings.HOME.glob("vocabularies/*")) == [vocabulary.file]
    assert team.adjudicator.post("remove-vocabulary", vocabulary.pk).status_code == 403
    assert "Import a vocabulary" in team.admin.post("remove-vocabulary", vocabulary.pk).text
    assert not vocabulary.file.exists()


def test_vocabulary_with_newer_format_is_rejected(team):
    upload_file(team, "vocabulary", CONCEPTS)
    with closing(sqlite3.connect(Vocabulary.objects.get().file)) as database:
        database.execute("PRAGMA user_version = 2")
    assert "upgrade to open it" in team.viewer.get("vocabularies").text
