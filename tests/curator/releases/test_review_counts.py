"""Pages, reports, exports and release statements agree on the new senses and on the cards."""

import csv
import io
import json
import re

import pytest

from curator.releases.services import load_release_inventory, make_release
from inventory.actor import Actor
from inventory.queries.enhancement import compute_enhancement
from inventory.queries.summary import compute_project_summary
from tests.support.reviewed_term import (
    ANALGESIA,
    CANCER,
    accept_all_cards,
    call_api,
    change_sense,
    export_bytes,
    find_sense,
    import_bytes,
    repeat_run,
    submit_verdict,
)


@pytest.fixture
def site(project_with_candidates):
    return project_with_candidates


def get_statement(site):
    return load_release_inventory(site.admin.actor, make_release(site.admin.actor)).statement


def assert_new_sense_count(site, expected):
    actor, statement = site.admin.actor, get_statement(site)
    rows = csv.DictReader(io.StringIO(export_bytes(actor, "csv").decode("utf-8-sig")))
    counts = {
        "summary": compute_project_summary(actor)["new_senses"],
        "term list": site.viewer.get("inventory").text.count("chip new"),
        "term page": site.viewer.get("term", find_sense("component").term_id).text.count(">new</span>"),
        "release page": site.viewer.get("release", site.project.releases.count()).text.count("chip new"),
        "API": sum(sense["is_new"] for sense in call_api(site, "GET", "/senses", with_retired=True)["items"]),
        "report": compute_enhancement(actor).new_senses,
        "CSV": sum(row["new"] == "yes" for row in rows),
        "JSON": sum(sense["is_new"] for term in json.loads(export_bytes(actor))["terms"] for sense in term["senses"]),
        "statement": int(re.search(r"with (\d+) accepted as new", statement)[1]),
        "settled cards": sum(map(int, re.findall(r"settled (\d+) as new", statement))),
    }
    assert counts == dict.fromkeys(counts, expected)
    assert len(call_api(site, "GET", "/terms", gained=True)["items"]) == bool(expected)


def test_new_senses_after_merge_and_retirement(site):
    accept_all_cards(site)
    assert_new_sense_count(site, 2)
    change_sense(site, find_sense("cerebral"), "merge", into=find_sense("prostate").pk)
    assert_new_sense_count(site, 1)
    change_sense(site, find_sense("analgesia"), "retire")
    repeat_run(site)
    assert_new_sense_count(site, 0)
    first_run, second_run = re.findall(r"Run \d applied.*", get_statement(site))
    assert "A newer run superseded 1 unjudged card. Review settled 3 as wholly" in first_run
    assert second_run.endswith("occurrences of 3 unjudged cards. Review settled no other card, and left 1 open.")


def test_new_senses_of_deleted_run_still_count(site):
    submit_verdict(site, CANCER, "new", name="prostate cancer")
    call_api(site, "DELETE", "/runs/1")
    assert_new_sense_count(site, 1)
    assert re.search(r"Run 1, since deleted, .*”\. Review settled 1 as new, and left 0 open\.", get_statement(site))


def test_edited_sense_is_not_new_after_its_card_is_rejected(site):
    submit_verdict(site, CANCER, "new", name="prostate cancer")
    change_sense(site, find_sense("prostate"), "edit", concept="C0376358")
    assert_new_sense_count(site, 1)
    submit_verdict(site, CANCER, "not-a-sense")
    assert_new_sense_count(site, 0)


def test_sense_with_provenance_from_another_site_is_not_new(site, tmp_path):
    content = export_bytes(site.admin.actor, "csv").decode("utf-8-sig").splitlines()[0]
    content += "\nPCA,S0000099,prostate cancer,,,,review,yes,reviewer,2020-01-02T03:04:05+00:00,Run 7,PCA,yes,,yes\n"
    import_bytes(site.admin.actor, tmp_path / "other.csv", content.encode())
    submit_verdict(site, CANCER, "new", name="prostate cancer")
    assert_new_sense_count(site, 0)
    assert b"reviewer,2020-01-02T03:04:05+00:00,Run 7" in export_bytes(site.admin.actor, "csv")


def test_run_report_counts_covered_cards(site):
    accept_all_cards(site)
    submit_verdict(site, ANALGESIA, "unclear")
    second_run = repeat_run(site)
    for run in (site.run, second_run, None):
        (row,) = compute_enhancement(Actor.for_operator(site.project), run).terms
        assert (len(row.overlapping), row.new, row.unclear, row.open_cards) == (2, [find_sense("prostate")], 1, 0)
