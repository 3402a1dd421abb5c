"""Merging an inventory from files into the project's."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

import msgspec
from django.db import transaction
from django.db.models import Max

from inventory.actions import history, staging
from inventory.actions.concept_names import assign_concept_names
from inventory.actions.projects import lock_project
from inventory.actions.terms import build_terms
from inventory.actor import Actor
from inventory.models import Role, Sense, Term
from inventory.queries.history import get_last_change_id
from inventory.queries.senses import (
    CONTEXT_FIELDS,
    build_sense_entry,
    group_contexts_by_sense,
    list_all_senses,
    list_project_contexts,
)
from inventory.queries.terms import get_case_variants
from inventory.queries.vocabularies import list_project_vocabularies
from sensewright.errors import UserError
from sensewright.merging import Conflict, merge_terms, normalize_sense_name
from sensewright.records import Inventory, LabelledContext, SenseEntry, TermEntry

TermSenses = dict[int, list[Sense]]
SenseContexts = dict[int, list[LabelledContext]]


@dataclass(frozen=True)
class SenseHint:
    """Display hints derived from an imported sense's contexts."""

    profile: tuple[str, ...] = ()
    suggested_name: str = ""


@dataclass
class ImportResult:
    terms: int = 0
    senses: int = 0
    contexts: int = 0
    conflicts: list[Conflict] = field(default_factory=list)
    named_count: int = 0  # senses that a vocabulary named


class InventoryImport:
    """Merges `inventory` into the project atomically and idempotently.

    Inside `open_staging_tables`, call `stage_rows`, which is slow, then `apply_rows`, which takes the lock.
    After the commit, call `project_imported_terms` with `last_change_id`.
    `hints` has one sequence per term, with one hint per sense.
    """

    def __init__(
        self, actor: Actor, inventory: Inventory, hints: Sequence[Sequence[SenseHint]] = (), source: str = ""
    ) -> None:
        actor.require_role(Role.ADMIN)
        self.actor, self.source = actor, source or inventory.name or "a file"
        self.entries = _replace_nuls(inventory).terms
        self.hints = hints or [()] * len(self.entries)

    def stage_rows(self) -> None:
        """Compute the merge and write it to the staging tables. Takes no lock."""
        actor = self.actor
        # Read before the inventory, so that `_find_stale_keys` sees every later write.
        self.last_change_id = get_last_change_id(actor)
        self.last_term_id = actor.project.terms.aggregate(last=Max("pk", default=0))["last"]
        actor.project.refresh_from_db(fields=["last_sense_number"])
        self.initial_sense_number = actor.project.last_sense_number
        self.vocabulary_paths = self._list_vocabulary_paths()

        stored_terms = get_case_variants(actor, [entry.term.name for entry in self.entries])
        term_senses, sense_contexts = self._read_senses(stored_terms)
        origins = {(sense.id, sense.decided_at) for entry in self.entries for sense in entry.senses if sense.decided_at}

        def build_entry(term: Term) -> TermEntry:
            entries = (
                _build_original_entry(sense, sense_contexts.get(sense.pk, ()), origins)
                for sense in term_senses[term.pk]
            )
            return TermEntry(term.rule, tuple(entries))

        # One merge for each entry, then one for each stored case variant that no entry matched.
        self.merges = merge_terms([build_entry(term) for term in stored_terms], self.entries)
        original_rules = {term.pk: term.rule for term in stored_terms}
        rules = [merge.entry.term for merge in self.merges]
        self.terms, new_terms, changed_terms = build_terms(actor, rules)
        self.replaced_rules = {term.pk: original_rules.get(term.pk) for term in changed_terms}
        staging.reset_staging_tables()
        staging.NEW_TERMS.insert_rows((term.name, 0, vars(term)) for term in new_terms)
        staging.TERM_UPDATES.insert_rows((term.name, 0, vars(term)) for term in changed_terms)
        self._stage_senses(term_senses, sense_contexts)

    @transaction.atomic
    def apply_rows(self) -> ImportResult:
        """Copy the staged rows into the inventory. Terms that changed since staging are merged again."""
        project = self.actor.project
        lock_project(project)
        stale_keys = self._find_stale_keys()
        stale_indexes = [index for index, term in enumerate(self.terms) if term.key in stale_keys]
        if len(stale_indexes) > staging.MAX_STALE_TERMS or self.vocabulary_paths != self._list_vocabulary_paths():
            raise staging.StaleImportError
        counts = staging.copy_staged_rows(project, [self.terms[index].name for index in stale_indexes])
        project.last_sense_number = max(project.last_sense_number, self.final_sense_number)
        project.save(update_fields=["last_sense_number"])
        result = ImportResult()
        if entry_indexes := [index for index in stale_indexes if index < len(self.entries)]:
            inventory = Inventory(tuple(self.entries[index] for index in entry_indexes))
            hints = [self.hints[index] for index in entry_indexes]
            remainder = InventoryImport(self.actor, inventory, hints, self.source)
            remainder.stage_rows()
            result = remainder.apply_rows()
        conflicts = [
            conflict
            for term, merge in zip(self.terms, self.merges, strict=True)
            if term.key not in stale_keys
            for conflict in merge.conflicts
        ]
        return ImportResult(
            counts[0] + result.terms,
            counts[1] + result.senses,
            counts[2] + result.contexts,
            conflicts + result.conflicts,
            sum(key not in stale_keys for key in self.named_keys) + result.named_count,
        )

    def _list_vocabulary_paths(self) -> list[Path]:
        return [vocabulary.file for vocabulary in list_project_vocabularies(self.actor)]

    def _read_senses(self, terms: Collection[Term]) -> tuple[TermSenses, SenseContexts]:
        """Return the stored senses of `terms` by term id, and their contexts by sense id."""
        stored_senses, stored_contexts = list_all_senses(self.actor), list_project_contexts(self.actor)
        if len(terms) <= staging.MAX_STALE_TERMS:
            stored_senses = stored_senses.filter(term__in=terms)
            stored_contexts = stored_contexts.filter(sense__term__in=terms)
        term_senses: TermSenses = defaultdict(list)
        for sense in stored_senses:
            term_senses[sense.term_id].append(sense)
        for senses in term_senses.values():
            _drop_replaced_senses(senses)
        has_contexts = any(sense.contexts for entry in self.entries for sense in entry.senses)
        has_case_variants = not {term.name for term in terms} <= {entry.term.name for entry in self.entries}
        return term_senses, group_contexts_by_sense(stored_contexts) if has_contexts or has_case_variants else {}

    def _stage_senses(self, term_senses: TermSenses, sense_contexts: SenseContexts) -> None:
        new_senses: list[tuple[Sense, str]] = []
        updates: dict[Sense, dict[str, object]] = defaultdict(dict)
        sense_states: list[tuple[Sense, history.State | None]] = []
        new_contexts: list[tuple[Sense, LabelledContext]] = []
        for term, merge, hints in zip(self.terms, self.merges, self.hints, strict=False):
            stored_senses = term_senses[term.pk]
            hints_by_index = dict(zip(merge.positions, hints, strict=False))
            for index in sorted(set(merge.positions)):
                entry = merge.entry.senses[index]
                sense = stored_senses[index] if index < len(stored_senses) else Sense()
                sense.term = term
                sense_states.append((sense, history.get_sense_state(sense) if sense.pk else None))
                changed_values = _update_sense(sense, entry, hints_by_index.get(index, SenseHint()))
                stored_count = len(sense_contexts.get(sense.pk, ()))
                new_contexts += [(sense, context) for context in entry.contexts[stored_count:]]
                if sense.pk is None:
                    new_senses.append((sense, entry.id))
                elif changed_values:
                    updates[sense] = changed_values
        self.final_sense_number = _assign_numbers(new_senses, self.initial_sense_number)
        self.keys_by_number = {sense.number: sense.term.key for sense, _ in new_senses}
        origin = history.Origin.IMPORT, history.get_author_name(self.actor), f"Imported from {self.source}."
        changes = [
            (sense, change) for sense, state in sense_states if (change := history.build_change(sense, state, *origin))
        ]
        namings = assign_concept_names(self.actor, (sense for sense, _ in sense_states), self.vocabulary_paths)
        self.named_keys = [sense.term.key for sense, _ in namings]
        for sense, _ in namings:
            if sense.pk:
                updates[sense]["name"] = sense.name
        staging.NEW_SENSES.insert_rows((sense.term.name, sense.number, vars(sense)) for sense, _ in new_senses)
        staging.SENSE_UPDATES.insert_rows(
            (sense.term.name, sense.number, {"id": sense.pk, **values}) for sense, values in updates.items()
        )
        staging.stage_changes(chain(changes, namings))
        staging.NEW_CONTEXTS.insert_rows(
            (sense.term.name, sense.number, {name: getattr(context, name) for name in CONTEXT_FIELDS})
            for sense, context in new_contexts
        )

    def _find_stale_keys(self) -> set[str]:
        """Return the keys of the terms whose staged rows a write since `stage_rows` has invalidated."""
        project = self.actor.project
        stale_keys = staging.find_changed_terms(project, self.last_change_id, "key")
        stale_keys.update(project.terms.filter(pk__gt=self.last_term_id).values_list("key", flat=True))
        for term in Term.objects.in_bulk(self.replaced_rules).values():
            if term.rule != self.replaced_rules[term.pk]:
                stale_keys.add(term.key)
        used_numbers = range(self.initial_sense_number + 1, project.last_sense_number + 1)
        if used_numbers:
            stale_keys.update(key for number, key in self.keys_by_number.items() if number in used_numbers)
        return stale_keys


def _replace_nuls(inventory: Inventory) -> Inventory:
    """Replace NUL by a space, preserving offsets. PostgreSQL rejects NUL, also in restored backups."""
    encoded = msgspec.json.encode(inventory)
    if rb"\u0000" not in encoded:
        return inventory
    replaced = re.sub(rb"(\\\\)|\\u0000", lambda escape: escape[1] or b" ", encoded)
    return msgspec.json.decode(replaced, type=Inventory)


def _drop_replaced_senses(senses: list[Sense]) -> None:
    """Remove from `senses` each withdrawn one whose name an active one now has, so that files match the latter."""
    if any(sense.withdrawn for sense in senses):
        active_names = {normalize_sense_name(sense.name) for sense in senses if not sense.retired}
        senses[:] = [
            sense for sense in senses if not (sense.withdrawn and normalize_sense_name(sense.name) in active_names)
        ]


def _build_original_entry(
    sense: Sense, contexts: Sequence[LabelledContext], origins: Collection[tuple[str, str]]
) -> SenseEntry:
    """Return the entry that files are matched against: unedited values, with all names and concept ids.

    `origins` has the id and `decided_at` of each sense in the files.
    """
    entry, original = build_sense_entry(sense, contexts), sense.unedited
    # An earlier export has the `decided_at` that the sense lost with its verdicts, and a match by id needs it.
    if sense.proposed_at and (entry.id, sense.proposed_at.isoformat()) in origins:
        entry = replace(entry, decided_at=sense.proposed_at.isoformat())
    if not original:
        return entry
    concept = original.get("concept") or entry.concept
    concept_ids = dict.fromkeys((*entry.concept_ids, *original.get("other_concepts", ())))
    return replace(
        entry,
        name=original.get("name", entry.name),
        concept=concept,
        other_concepts=tuple(concept_id for concept_id in concept_ids if concept_id != concept),
        definition=original.get("definition", entry.definition),
        variants=(*entry.variants, *_list_alternate_names(sense)),
    )


def _list_alternate_names(sense: Sense) -> list[str]:
    names = [*sense.unedited.get("variants", ()), *([sense.name] if "name" in sense.unedited else ())]
    return [name for name in names if name not in sense.variants]


def _update_sense(sense: Sense, entry: SenseEntry, hint: SenseHint) -> dict[str, object]:
    """Set the fields of `sense` from `entry` and `hint`, and return the values that changed."""
    alternate_names = _list_alternate_names(sense)
    removed_ids = (sense.unedited.get("concept"), *sense.unedited.get("other_concepts", ()))
    is_unlinked = "concept" in sense.unedited and not sense.concept  # an editor removed all its ids
    concept_ids = [*sense.concept_ids, *(id for id in entry.concept_ids if not (is_unlinked or id in removed_ids))]
    concept, *other_concepts = dict.fromkeys(concept_ids) or [""]
    values: dict[str, object] = {
        "name": entry.name,
        "concept": concept,
        "other_concepts": other_concepts,
        "variants": [name for name in entry.variants if name not in alternate_names],
        "definition": entry.definition,
        "sources": list(entry.sources),
        "attested": entry.attested,
        "profile": sense.profile or list(hint.profile),
        "suggested_name": sense.suggested_name or hint.suggested_name,
    }
    if sense.proposed_at:  # its provenance follows this project's decisions
        values |= {"is_imported": True, "depends_on_verdicts": False}
    else:
        values |= {"decided_by": entry.decided_by, "decided_in": entry.run, "decided_at": _parse_decided_at(entry)}
    if sense.withdrawn:
        values |= {"retired": False, "withdrawn": False}
    for edited_field in sense.unedited.keys() & {"name", "definition"}:
        del values[edited_field]
    changed = {name: value for name, value in values.items() if getattr(sense, name) != value}
    for name, value in changed.items():
        setattr(sense, name, value)
    return dict(changed)


def _parse_decided_at(entry: SenseEntry) -> datetime | None:
    if not entry.decided_at:
        return None
    try:
        timestamp = datetime.fromisoformat(entry.decided_at)
    except ValueError:
        raise UserError(f"The sense '{entry.label}' was decided at '{entry.decided_at}', which is no date.") from None
    return timestamp if timestamp.tzinfo else timestamp.replace(tzinfo=UTC)


def _assign_numbers(new_senses: Sequence[tuple[Sense, str]], last_number: int) -> int:
    """Number `new_senses` above `last_number`, by their file's ids where possible. Return the highest."""
    senses_by_number: dict[int, Sense] = {}
    unnumbered = []
    for sense, imported_id in new_senses:
        number = int(imported_id[1:]) if re.fullmatch(r"S[0-9]{7}", imported_id) else 0
        if number > last_number and number not in senses_by_number:
            sense.number, senses_by_number[number] = number, sense
        else:
            unnumbered.append(sense)
    max_number = max(senses_by_number, default=last_number)
    for number, sense in enumerate(unnumbered, max_number + 1):
        sense.number = number
    return max_number + len(unnumbered)
