"""Actions that are applied to both the product and the reference model."""

from dataclasses import replace
from itertools import count
from uuid import uuid4

from django.conf import settings

from curator.imports.services import import_corpus, import_inventory
from inventory.models import Check, Decision
from tests.curator.stateful.project_api import TERM, get_occurrence_keys, write_corpus
from tests.curator.stateful.reference_model import Card, Event, Proposal, Run, Sample, Sense
from tests.support.projects import run_queued_jobs

KNOWN_NAMES = ["multiple sclerosis", "mitral stenosis"]
REASON = {"reason": "A test."}


def select_item(items, index):
    """Return the item at `index` modulo the length, counted from the newest, or None if `items` is empty."""
    return items[-1 - index % len(items)] if items else None


class ProjectDriver:
    """A method that logs a decision returns its `Event`, or None if the product rejects it."""

    def __init__(self, api, model):
        self.api, self.model = api, model
        self.covered_cards = {}  # from the latest `check_cards`
        self._name_numbers = count()

    def generate_name(self, prefix):
        return f"{prefix} {next(self._name_numbers):04d}"

    def list_reachable_cards(self):
        cards = (card for card in self.model.list_cards() if not (card.is_leftover or card.run.is_deleted))
        return [card for card in cards if self.model.get_members(card, self.covered_cards)]

    def import_senses(self, new_names):
        path = settings.HOME.with_name("inventory.csv")
        path.write_text("term,name\n" + "".join(f"{TERM},{name}\n" for name in dict.fromkeys(KNOWN_NAMES + new_names)))
        import_inventory(self.api.members["admin"].actor, [path])
        run_queued_jobs()
        self.model.senses += [Sense({name}, confirmation_count=1) for name in new_names]

    def import_documents(self, corpus_name, batch_name, document_count):
        path = settings.HOME.with_name(f"{batch_name}.jsonl")
        occurrences = write_corpus(path, batch_name, document_count)
        import_corpus(self.api.members["admin"].actor, [path], corpus_name)
        run_queued_jobs()
        (corpus_id,) = (item["id"] for item in self.api.list_items("/corpora") if item["name"] == corpus_name)
        self.model.occurrences.setdefault(corpus_id, set()).update(occurrences)
        return corpus_id

    def start_run(self, corpus_id, **parameters):
        body = {"corpus_id": corpus_id, "method": "context-clustering", **parameters}
        number = self.api.call("admin", "POST /runs", body)["run"]
        run_queued_jobs()
        (term_run,) = self.api.list_items("/term-runs", run=number)
        assert term_run["status"] != "pending"
        self.model.runs.append(run := Run(number, term_run["id"], corpus_id, term_run["reviewers"]))
        for item in self.api.list_items(f"/term-runs/{run.term_run_id}/cards"):
            self.model.cards.append(card := Card(item["card"]["id"], run, item["card"]["leftover"]))
            run.initial_cards |= dict.fromkeys(self.api.list_card_occurrences(card), card)

    def set_reviewer_count(self, reviewer_count):
        self.api.call("admin", "PATCH", {"reviewers": reviewer_count})
        counts = {item["id"]: item["reviewers"] for item in self.api.list_items("/term-runs")}
        for run in self.model.runs:
            run.reviewer_count = counts.get(run.term_run_id, run.reviewer_count)
        self.model.apply_permanent_effects()

    def give_verdict(self, username, card, kind, sense_index):
        body, fields = self._build_choice(kind, sense_index)
        previous = self._find_verdict(username, card)
        comment = previous.comment if previous else self.generate_name("comment")
        if self._send_verdict(username, card, body, comment) and (previous or kind):
            is_blind = card.run.reviewer_count > 1 or self.model.is_disputed(card)
            return self._log_event(Event("verdict", username, card, **fields, is_blind=is_blind, comment=comment))
        return None

    def comment_on_verdict(self, verdict):
        """Resend `verdict` with another comment, and with its original name, as an outdated page would."""
        body = {"name": verdict.proposal.name} if verdict.proposal else {"sense": verdict.sense and verdict.sense.id}
        comment = self.generate_name("comment")
        if self._send_verdict(verdict.author, verdict.subject, {"kind": verdict.kind, **body}, comment):
            return self._log_event(replace(verdict, comment=comment))
        return None

    def give_ruling(self, card, kind, index):
        """`kind` "uphold" upholds the verdict at `index`, and None withdraws the ruling."""
        case, verdicts = self.api.get(f"/cases/{card.id}", "adjudicator"), self.model.list_verdicts(card)
        assert {item["verdict"]["username"] for item in case["opinions"]} == {item.author for item in verdicts}
        if kind is None:
            self.api.call("adjudicator", f"DELETE /cases/{card.id}/ruling", seen=case["fingerprint"])
            return self._log_event(Event("ruling", "adjudicator", card)) if self.model.get_ruling(card) else None
        if kind == "uphold" and (opinion := select_item(case["opinions"], index)):
            verdict = self._find_verdict(opinion["verdict"]["username"], card)
            body = {"verdict": opinion["verdict"]["id"]}
            fields = {"kind": verdict.kind, "sense": verdict.sense, "proposal": verdict.proposal}
        else:
            body, fields = self._build_choice(kind, index)
        senses = {verdict.is_new() and verdict.get_sense() for verdict in verdicts}
        if fields.get("proposal") and len(verdicts) > 1 and len(senses) == 1 and (sense := senses.pop()):
            sense.names.add(fields["proposal"].name)  # the reviewers differ only on the name of their new sense
            fields = {"kind": "wholly", "sense": sense}
        self.api.call("adjudicator", f"PUT /cases/{card.id}/ruling", {**body, "seen": case["fingerprint"]})
        return self._log_event(Event("ruling", "adjudicator", card, **fields))

    def move_occurrences(self, username, card, action, target, positions):
        """`action` is "strike", "move" or "start-sense". A move with `target` None creates a card."""
        indexes = self.api.list_card_occurrences(card, username)
        occurrences = frozenset(select_item(sorted(indexes), position) for position in positions) - {None}
        body, name = {"occurrences": [indexes[key] for key in occurrences]}, self.generate_name("proposed")
        target = target if action == "move" else None
        body |= {"name": name} if action == "start-sense" else {"into_card_id": target.id} if target else {}
        if not self.api.call(username, f"POST /cards/{card.id}/{action}", body, may_reject=True):
            return None
        edit = Event("strike" if action == "strike" else "move", username, card, occurrences=occurrences, target=target)
        self._log_event(edit)
        if action != "strike" and not target:
            self._add_created_card(edit)
        if action == "start-sense" and card.run.reviewer_count == 1:
            self._log_event(Event("verdict", username, edit.target, "new", proposal=Proposal(name)))
        return edit

    def merge_cards(self, username, card, other_card):
        body = {"into_card_id": other_card.id}
        if not (result := self.api.call(username, f"POST /cards/{card.id}/merge", body, may_reject=True)):
            return None
        source, target = (card, other_card) if result["card_id"] == card.id else (other_card, card)
        assert not self.model.list_verdicts(source)
        return self._log_event(Event("merge", username, source, target=target))

    def split_card(self, username, card):
        if not (job := self.api.call(username, f"POST /cards/{card.id}/cut", may_reject=True)):
            return None
        run_queued_jobs()
        job = self.api.get(f"/jobs/{job['id']}", "admin")
        if job["error"]:
            assert "too few" in job["error"]
            return None
        self._add_created_card(edit := self._log_event(Event("split", username, card)))
        edit.occurrences = frozenset(self.api.list_card_occurrences(edit.target))
        assert edit.occurrences
        return edit

    def draw_sample(self, username, term_id, card, is_audit):
        """Draw all occurrences of `card`, or of its corpus, so that the sample does not depend on chance."""
        if is_audit:
            route, body = f"POST /terms/{term_id}/audits", {"corpus_id": card.run.corpus_id, "size": 500}
        else:
            route, body = f"POST /cards/{card.id}/spot-checks", {"threshold": 0.0}
        if not (result := self.api.call(username, route, body, may_reject=True)):
            return None
        checks = list(Check.objects.filter(sample=result["id"]))
        keys = get_occurrence_keys(card.run.corpus_id, [(check.document, check.start) for check in checks])
        check_ids = {key: check.pk for key, check in sorted(zip(keys, checks, strict=True))}
        self.model.samples.append(Sample(result["id"], username, None if is_audit else card, check_ids))
        return self.model.samples[-1]

    def answer_check(self, sample, position, answer_index, sense_index):
        answers = ["sense", "sense", "missing", "not-a-sense", "unclear", None]
        answer = select_item([None, *["wrong", "right"] * 2] if sample.card else answers[::-1], answer_index)
        key = select_item(sorted(sample.check_ids), position)
        if not any(key in occurrences for occurrences in self.model.occurrences.values()):
            return None
        sense = select_item(self.model.list_active_senses(), sense_index) if answer == "sense" else None
        body, route = {"answer": answer, "sense": sense and sense.id}, f"PUT /samples/{sample.id}/checks"
        if not self.api.call(sample.author, f"{route}/{sample.check_ids[key]}", body, may_reject=True):
            return None
        if sample.card:  # the answer is about the sense that the card has now
            outcome = self.model.get_card_outcome(sample.card, self.covered_cards)
            sense = outcome and outcome.sense
        return self._log_event(Event("answer", sample.author, sample, answer, sense, occurrences=frozenset([key])))

    def discard_sample(self, sample):
        if self.api.call(sample.author, f"DELETE /samples/{sample.id}", may_reject=True) is None:
            return None
        return self._log_event(Event("discard", sample.author, sample))

    def undo_event(self, event, may_reject):
        if self.api.call(event.author, "POST /undo", {"token": event.token}, may_reject) is None:
            return False
        event.is_undone = True
        self.model.apply_permanent_effects()
        return True

    def edit_sense(self, action, sense, target):
        """Apply the `action` "edit", "merge" or "retire". Return a function like `undo_event` that reverts it."""
        name = self.generate_name("edited")
        field, value, body = {
            "edit": ("edited_name", name, {"name": name}),
            "merge": ("merged_into", target, {"into": target.id}),
            "retire": ("is_retired", True, {}),
        }[action]
        self.api.call("adjudicator", f"POST /senses/{sense.id}/{action}", body | REASON)
        changes = self.api.list_items("/history", sense_id=sense.id)
        change_id, previous_value = max(change["id"] for change in changes), getattr(sense, field)
        setattr(sense, field, value)
        confirmed_senses = [sense, target] if action == "merge" else [sense]
        for confirmed_sense in confirmed_senses:
            confirmed_sense.confirmation_count += 1
        self.model.apply_permanent_effects()

        def revert_change(may_reject):
            if self.api.call("adjudicator", f"POST /history/{change_id}/revert", REASON, may_reject) is None:
                return False
            setattr(sense, field, previous_value)
            for confirmed_sense in confirmed_senses:
                confirmed_sense.confirmation_count -= 1
            self.model.apply_permanent_effects()
            return True

        return revert_change

    def make_release(self):
        """Return the release's number. The training of its model is cancelled, to save time."""
        job = self.api.call("admin", "POST /releases", {})
        run_queued_jobs(max_jobs=1)
        for item in self.api.list_items("/jobs", "admin"):
            if item["state"] == "queued":
                self.api.call("admin", f"POST /jobs/{item['id']}/cancel")
        return self.api.get(f"/jobs/{job['id']}", "admin")["release"]

    def delete_text(self, corpus_id, document_ids):
        """Delete `document_ids`, or the corpus if that is None."""
        for document_id in document_ids or [None]:
            job = self.api.call("admin", "POST /deletions", {"corpus_id": corpus_id, "document": document_id})
            run_queued_jobs()
            assert self.api.get(f"/jobs/{job['id']}", "admin")["state"] == "done"
        occurrences = self.model.occurrences.pop(corpus_id)
        if document_ids:
            self.model.occurrences[corpus_id] = {key for key in occurrences if key[0] not in document_ids}

    def delete_run(self, run):
        self.api.call("admin", f"DELETE /runs/{run.number}")
        run.is_deleted = True

    def _build_choice(self, kind, sense_index):
        """Return the request fields and the `Event` fields of a verdict or a ruling."""
        sense = select_item(self.model.list_active_senses(), sense_index)
        if kind == "known name" and sense and sense.names <= set(KNOWN_NAMES) and not sense.edited_name:
            return {"kind": "new", "name": min(sense.names).upper()}, {"kind": "wholly", "sense": sense}
        if kind in ("wholly", "partly", "known name") and sense:
            kind = "partly" if kind == "partly" else "wholly"
            return {"kind": kind, "sense": sense.id}, {"kind": kind, "sense": sense}
        if kind in ("unclear", "not-a-sense", None):
            return {"kind": kind}, {"kind": kind}
        name = self.generate_name("proposed")
        return {"kind": "new", "name": name}, {"kind": "new", "proposal": Proposal(name)}

    def _find_verdict(self, username, card):
        return next((verdict for verdict in self.model.list_verdicts(card) if verdict.author == username), None)

    def _send_verdict(self, username, card, body, comment):
        """Send a verdict, which must be accepted if and only if the card is not shown as locked."""
        standing = self.api.get(f"/cards/{card.id}", username)["standing"] or {"token": "", "locked": ""}
        assert standing["locked"] or not self.model.get_ruling(card)
        body = {**body, "token": uuid4().hex, "seen": standing["token"], "comment": comment}
        result = self.api.call(username, f"PUT /cards/{card.id}/verdict", body, may_reject=bool(standing["locked"]))
        assert not (result and standing["locked"])
        return result

    def _log_event(self, event):
        decisions = Decision.objects.filter(type="edit") if event.type == "move" else Decision.objects
        event.token = decisions.latest("pk").key
        self.model.log.append(event)
        self.model.apply_permanent_effects()
        return event

    def _add_created_card(self, edit):
        items = self.api.list_items(f"/term-runs/{edit.subject.run.term_run_id}/cards")
        edit.target = Card(max(item["card"]["id"] for item in items), edit.subject.run, created_by=edit)
        self.model.cards.append(edit.target)
