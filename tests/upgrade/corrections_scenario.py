"""The user actions that leave version 1 data inconsistent: repeated runs, corrections, renames and merges."""

from tests.upgrade.scenario import Scenario

CORRECTIONS_PATHS = ("senses?with_retired=true", "verdicts", "history")  # the recorded lists


class CorrectionsScenario(Scenario):
    def populate_site(self):
        self.admin.call_api("POST", "projects", {"name": "Demo"})
        self.add_members()
        self.import_demo_files()
        self.run_job("runs", {"corpus_id": 1, "terms": ["PCA", "MS", "plaque"], "k": 3})
        self.correct_carried_verdicts()
        self.merge_and_comment()
        self.reject_edited_sense()
        self.call_api("admin", "PATCH", "", {"reviewers": 2})
        self.run_job("runs", {"corpus_id": 1, "terms": ["RA", "mole"], "k": 3})
        self.rule_and_repeat_run()

    def correct_carried_verdicts(self):
        """Change all three verdicts of run 1 after run 2 has copied them."""
        cards = self.list_card_ids("PCA")
        self.submit_verdict("annotator", cards[0], "wholly", "principal component analysis")
        self.submit_verdict("annotator", cards[1], "new", name="prostate cancer")
        self.submit_verdict("annotator", cards[2], "new", name="pump")
        self.run_job("runs", {"corpus_id": 1, "terms": ["PCA"], "k": 3})
        self.submit_verdict("annotator", cards[0], "wholly", "posterior cerebral artery")
        self.submit_verdict("annotator", cards[1], "not-a-sense")
        self.submit_verdict("annotator2", cards[2], "new", name="pump analgesia")  # renames the sense

    def merge_and_comment(self):
        """A sense loses its first card, and a comment binds a merged sense's card to the merge target."""
        cards = self.list_card_ids("MS")
        self.submit_verdict("annotator", cards[0], "new", name="mass spec")
        self.submit_verdict("annotator2", cards[1], "wholly", "mass spec")
        self.submit_verdict("annotator", cards[0], "unclear")
        self.submit_verdict("annotator", cards[2], "new", name="valve disease")
        merge = {"into": self.get_sense_id("mitral stenosis"), "reason": "The same."}
        self.call_api("adjudicator", "POST", f"senses/{self.get_sense_id('valve disease')}/merge", merge)
        self.submit_verdict("annotator", cards[2], "new", name="valve disease", comment="Checked again.")

    def reject_edited_sense(self):
        """Reject an edited sense, and keep another only through a replaced verdict."""
        cards = self.list_card_ids("plaque")
        self.submit_verdict("annotator", cards[0], "new", name="skin plaque")
        edit = {"definition": "A raised patch.", "reason": "A definition."}
        self.call_api("adjudicator", "POST", f"senses/{self.get_sense_id('skin plaque')}/edit", edit)
        self.submit_verdict("annotator", cards[0], "not-a-sense")
        self.submit_verdict("annotator", cards[1], "new", name="viral plaque")
        self.submit_verdict("annotator", cards[2], "wholly", "viral plaque")
        self.submit_verdict("annotator2", cards[2], "unclear")
        self.submit_verdict("annotator", cards[1], "unclear")

    def rule_and_repeat_run(self):
        """Rule on a name and on a dispute, and change the second ruling after run 4 has copied it."""

        def submit_ruling(card_id, **fields):
            fingerprint = self.call_api("adjudicator", "GET", f"cases/{card_id}")["fingerprint"]
            self.call_api("adjudicator", "PUT", f"cases/{card_id}/ruling", fields | {"seen": fingerprint})

        ra, mole = self.list_card_ids("RA", 3), self.list_card_ids("mole", 3)
        self.submit_verdict("annotator", ra[0], "new", name="retinoic acid")
        self.submit_verdict("annotator2", ra[0], "new", name="tretinoin")
        submit_ruling(ra[0], kind="new", name="vitamin A acid")
        self.submit_verdict("annotator", ra[1], "wholly", "right atrium")
        self.submit_verdict("annotator2", ra[1], "unclear")
        submit_ruling(ra[1], kind="wholly", sense=self.get_sense_id("right atrium"))
        self.run_job("runs", {"corpus_id": 1, "terms": ["RA"], "k": 3})
        submit_ruling(ra[1], kind="new", name="room air")
        self.submit_verdict("annotator", mole[0], "new", name="unit of amount")
        self.submit_verdict("annotator", mole[1], "wholly", sense_of=mole[0])
        self.submit_verdict("annotator", mole[0], "new", name="unit of amount", comment="An SI unit.")
