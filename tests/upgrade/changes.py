"""The recorded values that an upgrade changes on purpose. Each function sets the new value for one documented cause."""

import re

from tests.upgrade.scenario import DEMO

PROJECT_IRI = "urn:sensewright:937d7a1f-cb5b-530b-8684-2291e8c378c3"
CONFLICT_COUNT = 13  # the MS card that run 1 gave to multiple sclerosis, and run 4 later to mitral stenosis


class Recording:
    """Selects the contents of the demo project's recorded responses, for modification in place."""

    def __init__(self, exchanges):
        self.exchanges = [exchange for exchange in exchanges if "content" in exchange["response"]]

    def list_contents(self, path, **body):
        """Return the contents for `path`, one for each user and request that has the fields in `body`."""
        contents = [
            exchange["response"]["content"]
            for exchange in self.exchanges
            if exchange["path"] == f"{DEMO}/{path}" and body.items() <= (exchange["body"] or {}).items()
        ]
        assert contents, f"No response is recorded for path={path!r} and body={body!r}."
        return contents

    def list_items(self, path, **fields):
        """Return the items of the lists at `path` that have the values in `fields`."""
        items = [item for content in self.list_contents(path) for item in content["items"]]
        return [item for item in items if fields.items() <= item.items()]

    def remove_items(self, path, **fields):
        for content in self.list_contents(path):
            content["items"] = [item for item in content["items"] if not fields.items() <= item.items()]
            content["count"] = len(content["items"])


def apply_upgrade_changes(exchanges):
    recording = Recording(exchanges)
    resolve_conflicting_senses(recording)
    supersede_older_cards(recording)
    redirect_merged_sense(recording)
    reopen_retired_sense_card(recording)
    date_resolution_by_last_verdict(recording)
    use_permanent_iris(recording)
    count_quoting_contexts(recording)


def count_quoting_contexts(recording):
    """A deletion now also finds the imported CASI contexts that quote the patient's notes."""
    for patient, context_count in {"patient-00": 2, "patient-29": 1}.items():
        for preview in recording.list_contents("deletions/preview", patient=patient):
            preview["contexts"] = context_count


def add_counts(counts, **increments):
    counts |= {name: counts[name] + increment for name, increment in increments.items()}


def resolve_conflicting_senses(recording):
    """Multiple sclerosis loses its only card, in the current inventory but in neither release."""
    (activity,) = recording.list_contents("activity")
    subject = f"the project: {CONFLICT_COUNT} occurrences had more than one sense, and the latest decision now applies"
    activity["items"].insert(0, {"username": None, "action": "upgraded", "subject": subject})
    add_counts(activity, count=1)
    assert len(recording.list_items("senses/3/contexts", origin="assigned")) == CONFLICT_COUNT
    recording.remove_items("senses/3/contexts", origin="assigned")

    (inventory,) = recording.list_contents("exports", format="json", release=None)
    del inventory["terms"][1]["senses"][0]["contexts"][-CONFLICT_COUNT:]
    (casi_lines,) = recording.list_contents("exports", format="casi", release=None)
    (archive,) = recording.list_contents("exports", format="msh-wsd", release=None)
    arff_lines = archive["MSHCorpus/MS_pmids_tagged.arff"]
    for lines, pattern in ((casi_lines, r"^MS\|multiple sclerosis\|"), (arff_lines, ",M1$")):
        end = 1 + max(index for index, line in enumerate(lines) if re.search(pattern, line))
        del lines[end - CONFLICT_COUNT : end]


def supersede_older_cards(recording):
    """Run 3 supersedes the three open cards of mole and of RA in run 1."""
    for term_run_id in (1, 5):
        for item in recording.list_items(f"term-runs/{term_run_id}/cards"):
            if not item["card"]["leftover"]:
                item["standing"] = {"kind": "superseded", "sense": None, "token": ""}
        add_counts(*recording.list_items("term-runs", id=term_run_id), cards=-3, open_cards=-3)
        recording.remove_items("assignments", id=term_run_id)
    for summary in recording.list_contents("summary"):
        add_counts(summary, cards=-6, open_cards=-6)
    for dashboard in recording.list_contents("dashboard"):
        add_counts(dashboard["progress"], cards=-6)
    add_counts(*recording.list_contents("runs/1/totals"), cards=-6)


def redirect_merged_sense(recording):
    """The cards of "mass spec" show "mass spectrometry", a known sense into which it was merged."""
    for term_run_id in (2, 10):
        standing = recording.list_items(f"term-runs/{term_run_id}/cards")[2]["standing"]
        standing |= {"kind": "wholly", "sense": 17, "name": "mass spectrometry"}
    for occurrence in recording.list_items("terms/2/occurrences?limit=500", card="3. mass spec"):
        occurrence["card"] = "3. mass spectrometry"
    for verdict in recording.list_items("verdicts", sense_id=13):
        verdict["sense_id"] = 17
    for sense in recording.list_items("senses?with_retired=true", id=13):
        sense["profile"] = []
    for dashboard in recording.list_contents("dashboard"):
        new_outcome, wholly_outcome, *_ = dashboard["progress"]["outcomes"]
        new_outcome[1] -= 1
        wholly_outcome[1] += 1


def reopen_retired_sense_card(recording):
    """The verdict for "posterior cerebral artery" does not apply while that sense is retired."""
    item = recording.list_items("term-runs/3/cards")[2]
    item["standing"] = None
    for occurrence in recording.list_items("terms/1/occurrences?limit=500", card="3. posterior cerebral artery"):
        occurrence["card"] = f"3. {item['card']['name']}"
    (term_run,) = recording.list_items("term-runs", id=3)
    add_counts(term_run, open_cards=1)
    (assignments,) = recording.list_contents("assignments")
    assignments["items"].insert(2, term_run | {"reviewing": []})
    add_counts(assignments, count=1)
    for summary in recording.list_contents("summary"):
        add_counts(summary, open_cards=1)
    for dashboard in recording.list_contents("dashboard"):
        add_counts(dashboard["progress"], settled=-1)
        dashboard["progress"]["outcomes"][1][1] -= 1
    add_counts(*recording.list_contents("runs/1/totals"), settled=-1)
    add_counts(*recording.list_contents("reports/enhancement"), unfinished=1)
    add_counts(*recording.list_items("reports/enhancement/terms", term="PCA"), open_cards=1)
    recording.list_contents("reports/enhancement/csv")[0][2]["open_cards"] = "1"


def date_resolution_by_last_verdict(recording):
    """A resolution is derived from the log, so it has its last verdict's time, which is 36 ms earlier here."""
    (case,) = recording.list_contents("cases/29")
    case["resolution"]["decided_at"] = case["opinions"][-1]["verdict"]["given_at"]
    case["fingerprint"] = "946ba6bf560e619e9b9d"  # a hash of that time


def use_permanent_iris(recording):
    """Both releases and the current inventory share their IRIs, after an upgrade as after a restore."""
    for lines in recording.list_contents("exports", format="skos"):
        lines[:] = [re.sub(r"<urn:sensewright:Demo[^:>]*", f"<{PROJECT_IRI}", line) for line in lines]
