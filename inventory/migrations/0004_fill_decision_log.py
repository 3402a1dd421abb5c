"""Writes the decision log from the verdicts, rulings, sample answers and card edits of format version 1.

Replaying the log must give each card its stored resolution, and must create no sense. The replay reads assignment
files, so `curator.operations.review_upgrade` runs it after the migrations, for each `PendingReplay`.
"""

from collections import Counter, defaultdict
from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.db import migrations
from django.db.models import F

from sensewright.merging import normalize_sense_name

BATCH_SIZE = 500
MICROSECOND = timedelta(microseconds=1)


class TermLogWriter:
    """Converts the rows of one term. The rows are instances of the historical models in `models`."""

    def __init__(self, models: dict[str, Any], term_id: int) -> None:
        self.models, self.term_id = models, term_id
        senses = models["sense"].objects.filter(term=term_id).order_by("retired", "number")
        self.senses = {sense.pk: sense for sense in senses}
        self.senses_by_name = defaultdict(list)
        for sense in self.senses.values():
            self.senses_by_name[normalize_sense_name(sense.name or sense.suggested_name or sense.concept)].append(sense)
        self.verdicts = list(self._select_card_rows("verdict").order_by("given_at", "pk"))
        self.verdicts_by_card = defaultdict(list)
        for verdict in self.verdicts:
            self.verdicts_by_card[verdict.candidate_id].append(verdict)
        self.resolutions = {row.candidate_id: row for row in self._select_card_rows("resolution").order_by("pk")}
        self.first_card_ids = {row.sense_id: row.candidate_id for row in self.resolutions.values() if row.kind == "new"}

    def write_log(self) -> None:
        for verdict in self.verdicts:
            verdict.entry = self._build_verdict_entry(verdict)
        rulings = [resolution for resolution in self.resolutions.values() if resolution.adjudicated]
        for ruling in rulings:
            ruling.entry = self._build_ruling_entry(ruling)
        self._backdate_proposals()
        self._backdate_copies([*self.verdicts, *rulings])
        entries = [*(row.entry for row in (*self.verdicts, *rulings)), *self._build_occurrence_entries()]
        entries.sort(key=lambda entry: entry.created_at)
        self.models["decision"].objects.bulk_create(entries, BATCH_SIZE)
        for verdict in self.verdicts:
            verdict.decision = verdict.entry
        self.models["verdict"].objects.bulk_update(self.verdicts, ["decision"], BATCH_SIZE)
        self._bind_proposals()

    def _select_card_rows(self, model_name: str) -> Any:
        rows = self.models[model_name].objects.filter(candidate__term_run__term=self.term_id)
        return rows.annotate(term_run_id=F("candidate__term_run"), corpus_id=F("candidate__term_run__run__corpus"))

    def _build_entry(self, entry_type: str, author_id: int, created_at: Any, key: str = "", **fields: Any) -> Any:
        fields |= {"created_at": created_at, "effective_at": created_at, "key": key or uuid4().hex}
        return self.models["decision"](term_id=self.term_id, type=entry_type, author_id=author_id, **fields)

    def _build_verdict_entry(self, verdict: Any) -> Any:
        fields = {name: getattr(verdict, name) for name in ("sense_id", "name", "comment", "seconds")}
        fields |= {"outcome": verdict.kind, "is_blind": verdict.blind, "is_carried": verdict.carried}
        return self._build_entry(
            "verdict", verdict.user_id, verdict.given_at, verdict.token, card_id=verdict.candidate_id, **fields
        )

    def _build_ruling_entry(self, ruling: Any) -> Any:
        fields = {"outcome": ruling.kind, "sense_id": ruling.sense_id, "comment": ruling.reason}
        if ruling.kind == "new" and self._is_agreed_as_new(ruling.candidate_id):  # the ruling chose only the name
            sense = self.senses[ruling.sense_id]
            names = Counter(verdict.name for verdict in self._list_effective_verdicts(ruling.candidate_id))
            fields |= {"name": sense.unedited.get("name", sense.name), "previous_name": names.most_common(1)[0][0]}
        fields |= {"card_id": ruling.candidate_id, "is_carried": ruling.carried}
        return self._build_entry("ruling", ruling.decided_by_id, ruling.decided_at, **fields)

    def _build_occurrence_entries(self) -> list[Any]:
        edits = self.models["cardedit"].objects.filter(term_run__term=self.term_id).defer("moves").order_by("pk")
        entries = [self._build_entry("edit", edit.author_id, edit.made_at, edit=edit) for edit in edits]
        checks = self.models["check"].objects.filter(sample__term=self.term_id).exclude(answer="")
        for check in checks.select_related("sample"):
            fields = {"sample_check": check, "outcome": check.answer, "sense_id": check.sense_id}
            entries.append(self._build_entry("answer", check.sample.author_id, check.answered_at, **fields))
        return entries

    def _backdate_proposals(self) -> None:
        """Order a proposal before the verdicts that use it. A later comment overwrote its `given_at`."""
        changes = self.models["sensechange"].objects.filter(term=self.term_id, kind="added", origin="review")
        for sense_id, added_at in changes.values_list("sense", "made_at"):
            for verdict in self.verdicts_by_card.get(self.first_card_ids.get(sense_id), ()):
                if verdict.name and self._find_accepted_sense_id(verdict) == sense_id:
                    verdict.entry.effective_at = min(verdict.entry.effective_at, added_at)
        for verdict in self.verdicts:
            for other in self.verdicts_by_card.get(verdict.proposal_id, ()):
                if other.user_id == verdict.user_id:
                    other.entry.effective_at = min(other.entry.effective_at, verdict.entry.effective_at - MICROSECOND)

    def _backdate_copies(self, rows: list[Any]) -> None:
        """Give each carried copy the `effective_at` of its original, so that any correction outranks it.

        If the original has been replaced, the copy precedes all other decisions.
        """
        rows = sorted(rows, key=lambda row: row.entry.created_at)
        earliest = min((row.entry.effective_at for row in rows), default=None)
        effective_times: dict[tuple[Any, ...], Any] = {}
        for index, row in enumerate(rows):
            entry = row.entry
            identity: tuple[Any, ...] = (row.corpus_id, entry.type, entry.author_id, row.token, entry.comment)
            if entry.type == "ruling":  # all rulings have the same token
                identity += (entry.sense_id, entry.outcome.replace("new", "wholly"))
            if not row.carried:
                effective_times[identity] = entry.effective_at
            elif earliest:
                entry.effective_at = effective_times.setdefault(identity, earliest - (len(rows) - index) * MICROSECOND)

    def _bind_proposals(self) -> None:
        """Make one proposal of a user's verdicts with the same name and sense, and bind it to that sense."""
        named_verdicts = [verdict for verdict in self.verdicts if verdict.name and not verdict.sense_id]
        shared_sense_ids = {}  # for the user's unresolved cards with the same name in the same run
        for verdict in named_verdicts:
            verdict.name_key = (verdict.user_id, normalize_sense_name(verdict.name))
            verdict.accepted_id = self._find_accepted_sense_id(verdict)
            if verdict.accepted_id and (not verdict.proposal_id or self._is_first_card(verdict.candidate_id)):
                shared_sense_ids[verdict.term_run_id, verdict.name_key] = verdict.accepted_id
        proposals: dict[tuple[Any, ...], Any] = {}
        followers, bindings = [], []
        for verdict in sorted(named_verdicts, key=lambda verdict: (verdict.carried, bool(verdict.proposal_id))):
            sense_id = verdict.accepted_id or shared_sense_ids.get((verdict.term_run_id, verdict.name_key))
            proposal = proposals.setdefault((verdict.name_key, sense_id), verdict.entry)
            if proposal is not verdict.entry:
                verdict.entry.proposal = proposal
                followers.append(verdict.entry)
            elif sense_id:
                card_id = self.first_card_ids.get(sense_id, verdict.candidate_id)
                bindings.append(self.models["proposalbinding"](proposal=proposal, sense_id=sense_id, card_id=card_id))
        self.models["decision"].objects.bulk_update(followers, ["proposal"], BATCH_SIZE)
        self.models["proposalbinding"].objects.bulk_create(bindings, BATCH_SIZE)

    def _find_accepted_sense_id(self, verdict: Any) -> int | None:
        """Return the id of the sense that the card's resolution made of the name in `verdict`, if any.

        The resolution is the authority, because a verdict or an editor may have renamed the sense since.
        """
        resolution = self.resolutions.get(verdict.candidate_id)
        if resolution is None or resolution.sense_id is None:
            return None
        canonical_id = self._get_canonical_id(resolution.sense_id)
        namesakes = self.senses_by_name[normalize_sense_name(verdict.name)]
        for sense in namesakes if resolution.kind != "new" else ():
            if self._get_canonical_id(sense.pk) == canonical_id:
                return sense.pk  # if it is merged, reverting the merge returns the card to it
        sense = self.senses[resolution.sense_id]
        sense_names = {normalize_sense_name(name) for name in (sense.name, sense.unedited.get("name", ""))}
        if normalize_sense_name(verdict.name) in sense_names:
            return sense.pk
        if resolution.adjudicated:
            is_accepted = resolution.kind == "new" and self._is_agreed_as_new(verdict.candidate_id)
        else:
            is_renamed = resolution.kind == "new" and self._is_new_name(verdict)  # by a later verdict on the card
            is_accepted = is_renamed or verdict in self._list_effective_verdicts(verdict.candidate_id)
        return sense.pk if is_accepted else None

    def _list_effective_verdicts(self, card_id: int) -> list[Any]:
        verdicts = self.verdicts_by_card[card_id]
        return verdicts if all(verdict.blind for verdict in verdicts) else verdicts[-1:]

    def _is_first_card(self, card_id: int) -> bool:
        return self.resolutions[card_id].kind == "new"

    def _is_agreed_as_new(self, card_id: int) -> bool:
        verdicts = self._list_effective_verdicts(card_id)
        return bool(verdicts) and all(map(self._is_new_name, verdicts))

    def _is_new_name(self, verdict: Any) -> bool:
        """Return whether `verdict`, on a resolved card, proposes a name that no other active sense has."""
        own_sense_id = self.resolutions[verdict.candidate_id].sense_id
        namesakes = self.senses_by_name[normalize_sense_name(verdict.name)]
        is_taken = any(sense.pk != own_sense_id and not sense.retired for sense in namesakes)
        return bool(verdict.name) and verdict.kind != "partly" and not is_taken

    def _get_canonical_id(self, sense_id: int) -> int:
        target_id = self.senses[sense_id].merged_into_id
        return self._get_canonical_id(target_id) if target_id else sense_id


def fill_decision_log(apps: Any, _schema_editor: Any) -> None:
    models = {model._meta.model_name: model for model in apps.get_app_config("inventory").get_models()}
    term_paths = {"verdict": "candidate__term_run__term", "cardedit": "term_run__term", "sample": "term"}
    term_ids = {pk for name, path in term_paths.items() for pk in models[name].objects.values_list(path, flat=True)}
    for term_id in sorted(term_ids):
        TermLogWriter(models, term_id).write_log()
    models["verdict"].objects.update(current_kind=F("kind"), current_sense=F("sense"))
    models["resolution"].objects.update(effective_at=F("decided_at"))
    _copy_ratings(models)
    _mark_review_senses(models)
    for project in models["project"].objects.all():
        models["pendingreplay"].objects.create(project=project)


def _copy_ratings(models: dict[str, Any]) -> None:
    """A card with one rating is omitted: it counted in no measure, and can still be rated."""
    verdicts = models["verdict"].objects.exclude(rating="").order_by("pk")
    rows = list(verdicts.values_list("candidate", "user", "rating"))
    rating_counts = Counter(card_id for card_id, _, _ in rows)
    ratings = [
        models["blindrating"](card_id=card_id, user_id=user_id, category=category)
        for card_id, user_id, category in rows
        if rating_counts[card_id] > 1
    ]
    models["blindrating"].objects.bulk_create(ratings, BATCH_SIZE)


def _mark_review_senses(models: dict[str, Any]) -> None:
    senses = models["sense"].objects
    additions = models["sensechange"].objects.filter(kind="added", origin="review")
    senses.filter(pk__in=additions.values("sense")).update(proposed_at=F("decided_at"))
    # Only a replaced verdict refers to such a sense. The replay would otherwise withdraw it from the inventory.
    senses.filter(depends_on_verdicts=True, resolutions=None).update(depends_on_verdicts=False)


class Migration(migrations.Migration):
    dependencies = [("inventory", "0003_decision_log")]

    operations = [migrations.RunPython(fill_decision_log)]
