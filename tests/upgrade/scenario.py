"""The user actions that fill a site with every kind of stored data."""

import csv
import io
import json
import re

from tests.upgrade.client import Client

DEMO, WARD = "projects/1", "projects/2"
MEMBER_ROLES = {
    "adjudicator": "adjudicator",
    "annotator": "annotator",
    "annotator2": "annotator",
    "viewer": "viewer",
    "former-member": "annotator",
}
VOCABULARY = """id,name,synonyms,definition
C9000001,Patient-controlled analgesia,PCA,Analgesia that the patient triggers.
C9000002,Multiple sclerosis,MS,A demyelinating disease.
C9000003,Ménière's disease,,A disorder of the inner ear.
"""
WORD_VECTORS = "3 2\npain 1.0 0.0\nartery 0.0 1.0\npump 0.9 0.1\n"


def build_notes(texts, prefix):
    """Return a CSV file of `texts` with ids, patient ids, dates and note types. Two notes share an id."""
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(["note_id", "patient_id", "date", "note_type", "text"])
    for index, text in enumerate(texts):
        date = f"{2019 + index % 4}-{1 + index % 12:02}-15" if index % 10 else ""
        note_type = ("Progress", "Discharge", "Radiology")[index % 3]
        writer.writerow([f"{prefix}-{max(index, 1):03}", f"patient-{index % 30:02}", date, note_type, text])
    return file.getvalue()


def read_demo_texts(demo_directory):
    """Return the demo's documents, cut to the sentences that contain a term. This keeps the models small."""
    term_pattern = re.compile(r"\b(PCA|MS|RA|[Mm]oles?|[Pp]laques?)\b")
    lines = (demo_directory / "corpus.jsonl").read_text().splitlines()
    documents = [re.split(r"(?<=\.) ", json.loads(line)["text"]) for line in lines]
    texts = [" ".join(filter(term_pattern.search, sentences)) for sentences in documents]
    return [text for text in texts if text]


def build_labelled_contexts(texts):
    """Return a file in the UMN CASI format, with ten contexts for each of four senses."""
    keywords = {
        ("RA", "rheumatoid arthritis"): "rheumat|joint|arthritis|synovi|methotrexate",
        ("RA", "right atrium"): "atri|pressure|ventric",
        ("MS", "multiple sclerosis"): "sclerosis|relaps|lesion",
        ("MS", "mitral stenosis"): "mitral|valv|severe",
    }
    rows = []
    for (term, name), pattern in keywords.items():
        matches = [re.search(rf"\b{term}\b", text) for text in texts if re.search(pattern, text)]
        for match in [*filter(None, matches)][:10]:
            rows.append(f"{term}|{name}|{term}|{match.start()}|{match.end() - 1}|PLAN|{match.string}\n")
    return "".join(rows)


class Scenario:
    """Runs on `site`, a new site that is serving. It imports the files in `demo_directory`."""

    def __init__(self, site, demo_directory):
        self.site, self.demo_directory, self.texts = site, demo_directory, read_demo_texts(demo_directory)
        self.admin = Client(site).sign_up(site.get_setup_link(), "admin").create_token("Nightly export")
        self.clients = {"admin": self.admin}

    def populate_site(self):
        self.admin.call_api("POST", "projects", {"name": "Demo"})
        self.add_members()
        self.import_files()
        self.run_job("runs", {"corpus_id": 1, "k": 3})
        self.review_alone()
        self.edit_cards()
        self.run_job("releases", {"note": "Before the blind review"})
        self.review_blind()
        self.review_later_runs()
        self.answer_samples()
        self.edit_senses()
        self.run_job("deletions", {"patient": "patient-07"})  # also deletes the model of release 1
        self.run_job("releases", {"note": "After the blind review – final"})
        self.run_analyses()
        self.create_second_project()

    def call_api(self, username, method, path, body=None):
        return self.clients[username].call_api(method, f"{DEMO}/{path}".rstrip("/"), body)

    def run_job(self, path, body=None, project=DEMO, **options):
        self.admin.call_api("POST", f"{project}/{path}", body, **options)
        self.admin.wait_for_jobs(project)

    def get_id(self, path, field, value):
        return next(item["id"] for item in self.admin.list_items(f"{DEMO}/{path}") if item[field] == value)

    def get_sense_id(self, name):
        return self.get_id("senses", "name", name)

    def list_card_ids(self, term, run=1):
        """Return the ids of the cards of `term` that take a verdict, in display order."""
        term_run_id = self.get_id(f"term-runs?run={run}", "term", term)
        items = self.admin.list_items(f"{DEMO}/term-runs/{term_run_id}/cards")
        return [item["card"]["id"] for item in items if not item["card"]["leftover"]]

    def list_occurrences(self, card_id):
        return [item["occurrence"] for item in self.admin.list_items(f"{DEMO}/cards/{card_id}/contexts")]

    def submit_verdict(self, username, card_id, kind, sense_name=None, **fields):
        standing = self.call_api(username, "GET", f"cards/{card_id}")["standing"]
        body = {"kind": kind, "seen": standing["token"] if standing else "", "seconds": 2.5 + card_id % 7}
        if sense_name:
            body["sense"] = self.get_sense_id(sense_name)
        self.call_api(username, "PUT", f"cards/{card_id}/verdict", body | fields)

    def add_members(self):
        for username, role in MEMBER_ROLES.items():
            link = self.call_api("admin", "POST", "invitations", {"role": role})["path"]
            self.clients[username] = Client(self.site).sign_up(link, username).create_token("Notebook")
        self.invitation_path = self.call_api("admin", "POST", "invitations", {"role": "viewer"})["path"]
        viewer_id = self.get_user_id("viewer")
        self.password_reset_path = self.call_api("admin", "POST", f"members/{viewer_id}/password-reset")["path"]
        self.call_api("admin", "PATCH", "", {"guidelines": "Read five contexts.\nDoses in µg are not senses."})

    def get_user_id(self, username):
        members = self.admin.list_items(f"{DEMO}/members")
        return next(member["user_id"] for member in members if member["username"] == username)

    def import_demo_files(self):
        self.run_job(
            "imports/inventory",
            files={"files": ("inventory.csv", (self.demo_directory / "inventory.csv").read_bytes())},
        )
        abstracts = "".join(
            json.dumps({"id": f"demo-{index}", "text": text, "year": 2019 + index % 5}) + "\n"
            for index, text in enumerate(self.texts)
        )
        self.run_job("imports/corpus", files={"files": ("abstracts.jsonl", abstracts)})

    def import_files(self):
        self.import_demo_files()
        notes = build_notes([text for text in self.texts if "PCA" in text or " MS" in text], "note")
        self.run_job("imports/corpus", files={"files": ("notes.csv", notes)})
        self.run_job("imports/vocabulary", files={"files": ("concepts.csv", VOCABULARY)})
        conflicting = (
            "term,name,concept,definition\nMS,multiple sclerosis,C9000002,A disease.\nMS,MS flare,C9000002,A relapse.\n"
        )
        self.run_job("imports/inventory", files={"files": ("more-senses.csv", conflicting)})
        self.run_job("imports/inventory", files={"files": ("labelled.txt", build_labelled_contexts(self.texts))})
        self.run_job("vectors", files={"file": ("words.txt", WORD_VECTORS)})

    def review_alone(self):
        pca, ms = self.list_card_ids("PCA"), self.list_card_ids("MS")
        self.submit_verdict("annotator", pca[0], "new", name="pump analgesia", comment="Not in the inventory.")
        self.submit_verdict("annotator", pca[1], "wholly", "principal component analysis")
        self.submit_verdict("annotator", pca[2], "wholly", "posterior cerebral artery")
        self.submit_verdict("former-member", ms[0], "wholly", "multiple sclerosis")
        self.submit_verdict("former-member", ms[1], "partly", "mitral stenosis")
        self.submit_verdict("former-member", ms[2], "unclear")
        self.submit_verdict("annotator", ms[2], "new", name="mass spec")  # corrects another user's verdict
        self.call_api("admin", "DELETE", f"members/{self.get_user_id('former-member')}")

    def edit_cards(self):
        def edit_card(card_id, action, body=None):
            return self.call_api("adjudicator", "POST", f"cards/{card_id}/{action}", body)

        pca, plaque = self.list_card_ids("PCA"), self.list_card_ids("plaque")
        occurrences = self.list_occurrences(pca[0])
        edit_card(pca[0], "strike", {"occurrences": occurrences[-1:]})
        edit_card(pca[0], "move", {"occurrences": occurrences[-2:-1], "into_card_id": pca[1]})
        undone_edit = edit_card(pca[2], "strike", {"occurrences": self.list_occurrences(pca[2])[:1]})
        self.call_api("adjudicator", "DELETE", f"edits/{undone_edit['id']}")
        self.submit_verdict("adjudicator", plaque[0], "wholly", "dental plaque")
        edit_card(plaque[1], "merge", {"into_card_id": plaque[0]})
        edit_card(plaque[0], "cut")
        self.admin.wait_for_jobs(DEMO)
        occurrences = self.list_occurrences(plaque[0])
        edit_card(plaque[0], "start-sense", {"occurrences": occurrences[:2], "name": "wall plaque"})
        edit_card(plaque[0], "move", {"occurrences": occurrences[2:4]})
        self.submit_verdict("adjudicator", self.list_card_ids("plaque")[-1], "not-a-sense")

    def review_blind(self):
        """Leave one card agreed, one named differently, one ruled, one disputed and two waiting."""
        self.call_api("admin", "PATCH", "", {"reviewers": 2})
        self.run_job("runs", {"corpus_id": 2, "terms": ["PCA", "MS"], "k": 2, "kinds": ["Progress", "Discharge"]})
        self.run_job("runs", {"corpus_id": 1, "terms": ["RA", "mole"], "k": 3, "seed": 7})
        ra, mole = self.list_card_ids("RA", 3), self.list_card_ids("mole", 3)
        for username, name in (("annotator", "retinoic acid"), ("annotator2", "tretinoin")):
            self.submit_verdict(username, ra[0], "wholly", "rheumatoid arthritis")
            self.submit_verdict(username, ra[1], "new", name=name)
        for card_id, sense_name in ((ra[2], "right atrium"), (mole[0], "skin nevus")):
            self.submit_verdict("annotator", card_id, "wholly", sense_name)
            self.submit_verdict("annotator2", card_id, "unclear", comment="The contexts are mixed.")
        case = self.call_api("adjudicator", "GET", f"cases/{ra[2]}")
        ruling = {"verdict": case["opinions"][0]["verdict"]["id"], "reason": "Most contexts fit."}
        self.call_api("adjudicator", "PUT", f"cases/{ra[2]}/ruling", ruling | {"seen": case["fingerprint"]})
        self.submit_verdict("annotator", mole[1], "new", name="unit of amount")
        self.submit_verdict("annotator", mole[2], "wholly", sense_of=mole[1])
        self.call_api(
            "annotator", "POST", f"cards/{mole[1]}/strike", {"occurrences": self.list_occurrences(mole[1])[:1]}
        )
        assignment = {
            "term_run_ids": [self.get_id("term-runs?run=2", "term", "MS")],
            "user_ids": [self.get_user_id("annotator2")],
        }
        self.call_api("admin", "POST", "assignments", assignment)
        for username in ("annotator", "annotator2"):
            for card_id in self.list_card_ids("PCA", 2):
                self.submit_verdict(username, card_id, "wholly", "pump analgesia")

    def review_later_runs(self):
        """Carry verdicts to run 4, and accept the occurrences of one card under a second sense there."""
        self.call_api("admin", "PATCH", "", {"reviewers": 1})
        self.run_job("runs", {"corpus_id": 1, "terms": ["MS"], "k": 3})
        assert any(verdict["carried"] for verdict in self.admin.list_items(f"{DEMO}/verdicts?run=4"))
        self.submit_verdict("annotator2", self.list_card_ids("MS", 4)[0], "wholly", "mitral stenosis")

    def answer_samples(self):
        def answer_checks(username, path, body, answers):
            sample_path = f"samples/{self.call_api(username, 'POST', path, body)['id']}"
            checks = self.clients[username].list_items(f"{DEMO}/{sample_path}/checks")
            for check, answer in zip(checks[: len(answers)], answers, strict=True):
                self.call_api(username, "PUT", f"{sample_path}/checks/{check['id']}", answer)

        spot_answers = [{"answer": answer} for answer in ("right", "right", "wrong", "right")]
        answer_checks(
            "annotator", f"cards/{self.list_card_ids('PCA')[0]}/spot-checks", {"threshold": 0.0}, spot_answers
        )
        audit_answers = [{"answer": answer} for answer in ("missing", "not-a-sense", "unclear")]
        audit_answers += [
            {"answer": "sense", "sense": self.get_sense_id(name)}
            for name in ("multiple sclerosis", "mitral stenosis", "mass spec")
        ]
        audit_path = f"terms/{self.get_id('terms', 'name', 'MS')}/audits"
        answer_checks("annotator2", audit_path, {"corpus_id": 2, "size": 8}, audit_answers)

    def edit_senses(self):
        def edit_sense(sense_name, action, **fields):
            path = f"senses/{self.get_sense_id(sense_name)}/{action}"
            self.call_api("adjudicator", "POST", path, {"reason": f"Reason to {action}."} | fields)

        edit_sense("pump analgesia", "edit", name="patient-controlled analgesia", variants=["PCA pump"])
        sense_id = self.get_sense_id("patient-controlled analgesia")
        self.call_api("annotator", "POST", f"senses/{sense_id}/link", {"concept": "C9000001"})
        new_sense = {"name": "mass spectrometry", "definition": "Measures ions.", "reason": "The full name."}
        self.call_api("adjudicator", "POST", f"terms/{self.get_id('terms', 'name', 'MS')}/senses", new_sense)
        edit_sense("mass spec", "merge", into=self.get_sense_id("mass spectrometry"))
        edit_sense("posterior cerebral artery", "retire")
        edit_sense("skin nevus", "edit", definition="A mistaken definition.")
        change_id = max(change["id"] for change in self.admin.list_items(f"{DEMO}/history"))
        self.call_api("adjudicator", "POST", f"history/{change_id}/revert", {"reason": "A mistake."})

    def run_analyses(self):
        for path in ("corpora/1/label", "corpora/2/label", "corpora/1/survey", "term-runs/1/map"):
            self.run_job(path)
        self.run_job("evaluations", {"kind": "lineup", "corpus_id": 1, "ks": [2], "min_contexts": 5, "draws": 20})
        self.run_job("homonyms", {"corpus_id": 1, "terms": ["RA"], "min_contexts": 5, "samples": 10})
        self.call_api("viewer", "GET", "corpora/2/documents/3")
        self.call_api("admin", "POST", "exports", {"format": "json", "release": 1, "contexts": True})

    def create_second_project(self):
        self.admin.call_api("POST", "projects", {"name": "Ward"})
        self.admin.call_api("PATCH", WARD, {"hide_suggestions": True})
        self.run_job("imports/corpus", project=WARD, files={"files": ("ward.csv", build_notes(self.texts[:6], "ward"))})

    def queue_jobs(self):
        """Start four jobs. The site must have no worker, so that they stay queued."""
        self.call_api("admin", "POST", "runs", {"corpus_id": 1, "terms": ["plaque"]})
        self.call_api("admin", "POST", "releases", {"note": "Queued"})
        upload = ("late.csv", build_notes(self.texts[:4], "late"))
        self.admin.call_api("POST", f"{DEMO}/imports/corpus", files={"files": upload})
        self.admin.call_api("POST", f"{WARD}/deletions", {"patient": "patient-03"})
