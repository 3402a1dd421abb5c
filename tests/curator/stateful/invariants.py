"""Assertions that compare the product with the reference model."""

import re
from collections import Counter

from curator.api_urls import get_openapi_schema
from inventory.models import Decision
from tests.curator.stateful.reference_model import ACCEPTING_KINDS, Outcome
from tests.support.routes import get_path_parameters, iter_page_routes


def list_exported_senses(export):
    return export["terms"][0]["senses"]


def check_senses(api, model, export):
    """The active senses are the model's, and no sense has lost or changed its id."""
    rows = {row["id"]: row for row in api.list_items("/senses", with_retired=True)}
    known_ids = {sense.id for sense in model.senses}
    new_rows = [row for sense_id, row in rows.items() if sense_id not in known_ids]
    for sense in model.senses:
        if sense.id is None:
            row = next(row for row in new_rows if row["name"] in sense.names)
            sense.id, sense.public_id = row["id"], row["public_id"]
    assert {row["id"]: row["public_id"] for row in rows.values()} == {item.id: item.public_id for item in model.senses}
    assert len({sense.public_id for sense in model.senses}) == len(model.senses)
    expected = {sense.public_id: sense for sense in model.list_active_senses()}
    assert {row["public_id"] for row in rows.values() if not row["retired"]} == set(expected)
    names = {sense["id"]: sense["name"] for sense in list_exported_senses(export)}
    assert set(names) == set(expected)
    for public_id, sense in expected.items():
        assert names[public_id] in ({sense.edited_name} if sense.edited_name else sense.names)


def check_cards(api, model):
    """Each card has the model's outcome, size and status. Return the outcomes shown on covered cards."""
    senses, covered_cards, items = {sense.id: sense for sense in model.senses}, {}, {}
    for run in model.runs:
        if not run.is_deleted and run.corpus_id in model.occurrences:
            items |= {item["card"]["id"]: item for item in api.list_items(f"/term-runs/{run.term_run_id}/cards")}
    assert set(items) <= {card.id for card in model.list_cards()}
    cards = [card for card in model.list_cards() if card.id in items]
    for card in cards:
        standing = items[card.id]["standing"] or {"kind": None, "carried": False}
        sense = senses[standing["sense"]] if standing["kind"] in ACCEPTING_KINDS else None
        if outcome := model.get_outcome(card):
            assert standing["kind"] and not standing["carried"] and sense is outcome.sense, (card, standing)
        elif model.is_disputed(card):
            assert standing["kind"] == "disputed", (card, standing)
        elif standing["carried"] or standing["kind"] == "disputed":
            covered_cards[card] = Outcome(sense, 0) if standing["carried"] else None
    for card in cards:
        assert items[card.id]["card"]["size"] == len(model.get_members(card, covered_cards)), card
    open_ids = {card.id for card in cards if not (items[card.id]["standing"] or card.is_leftover)}
    assert {card_id for card_id in open_ids if items[card_id]["card"]["size"]} == {
        card.id for card in model.list_open_cards()
    }
    return covered_cards


def check_occurrences(export, expected):
    """The export gives each occurrence at most one sense, which is the one in `expected`."""
    exported = {}
    for sense in list_exported_senses(export):
        for context in sense.get("contexts", ()):
            key = context["document"], context["start"]
            assert key not in exported, f"The occurrence {key} is exported twice."
            exported[key] = sense["id"], context["origin"]
    assert exported == {key: (sense.public_id, origin) for key, (sense, origin) in expected.items()}


def check_counts(api, model, term_id, export, expected):
    """The term's page, the API and the export agree with the model's counts."""
    expected_counts = Counter((sense.id, origin) for sense, origin in expected.values())
    share_counts = Counter()
    for row in api.list_items(f"/terms/{term_id}/shares"):
        share_counts[row["sense_id"], "checked" if row["checked"] else "assigned"] += row["occurrences"]
    assert share_counts.total() == sum(map(len, model.occurrences.values()))
    assert {key: value for key, value in share_counts.items() if key[0]} == expected_counts

    page_counts = Counter()
    for table_row in api.members["viewer"].get("term", term_id).text.split("<tr")[1:]:
        for count, origin in re.findall(r"(\d+) (checked|assigned)\b", table_row):
            page_counts[int(re.search(r"/senses/(\d+)/", table_row)[1]), origin] += int(count)
    assert page_counts == expected_counts

    summary, dashboard = api.get("/summary"), api.get("/dashboard")
    used_senses = {outcome.sense for outcome in map(model.get_outcome, model.list_cards()) if outcome}
    new_senses = [sense for sense in list_exported_senses(export) if sense.get("decided_at")]
    assert {sense["id"] for sense in new_senses} <= {sense.public_id for sense in used_senses if sense}
    assert summary["senses"] == len(model.list_active_senses())
    assert summary["new_senses"] == api.get("/reports/enhancement")["new_senses"] == len(new_senses)
    assert summary["open_cards"] == dashboard["progress"]["cards"] - dashboard["progress"]["settled"]
    agreements = list(model.agreements.values())
    assert dashboard["agreement"]["cards"] == len(agreements)
    assert dashboard["agreement"]["observed"] == (sum(agreements) / len(agreements) if agreements else None)


def check_release(api, model, number, original):
    """Release `number` equals its first export `original`, without the contexts of deleted documents."""
    remaining, export = set().union(*model.occurrences.values()), api.export_inventory(number)
    assert export["statement"] == original["statement"]
    for sense, first in zip(list_exported_senses(export), list_exported_senses(original), strict=True):
        contexts = [item for item in first.get("contexts", ()) if (item["document"], item["start"]) in remaining]
        assert {"contexts": []} | sense == first | {"contexts": contexts}


def check_log_is_append_only(previous_rows):
    """Every row of `previous_rows` is still in the decision log, unchanged. Return the current rows."""
    rows = list(Decision.objects.order_by("pk").values())
    assert rows[: len(previous_rows)] == previous_rows
    return rows


def omit_erased_answers(rows, model):
    """Return `rows` without the missing ones that refer to sampled occurrences in deleted documents."""
    remaining, stored_ids = set().union(*model.occurrences.values()), set(Decision.objects.values_list("pk", flat=True))
    check_ids = {pk for sample in model.samples for key, pk in sample.check_ids.items() if key not in remaining}
    sample_ids = {sample.id for sample in model.samples if remaining.isdisjoint(sample.check_ids)}
    answer_ids = {row["id"] for row in rows if row["sample_check_id"] in check_ids or row["sample_id"] in sample_ids}
    return [row for row in rows if row["id"] in stored_ids or not answer_ids & {row["id"], row["undoes_id"]}]


def list_project_urls(parameters):
    """Return the URL of each page and API GET operation whose path needs only `parameters`."""
    paths = [path for _, path in iter_page_routes()]
    paths += [path for path, operations in get_openapi_schema()["paths"].items() if "get" in operations]
    usable_paths = (path for path in paths if {"project_id"} <= get_path_parameters(path) <= set(parameters))
    return sorted({path.format(**parameters) for path in usable_paths})


def check_pages(api, model, username, urls):
    """Each of `urls` answers without a server error, and with no text of another reviewer's blind verdict."""
    hidden_verdicts = (event for event in model.log if event.type == "verdict" and event.author != username)
    secrets = _collect_texts(hidden_verdicts) - _collect_texts(model.revealed_verdicts)
    member = api.members[username]
    for url in urls:
        response = member.client.get(url, headers={"Authorization": f"Bearer {member.token}"}, follow=True)
        assert response.status_code < 500, url
        content = response.getvalue()
        assert not [text for text in secrets if text.encode() in content], url


def _collect_texts(verdicts):
    return {
        text for verdict in verdicts for text in (verdict.comment, verdict.proposal and verdict.proposal.name) if text
    }
