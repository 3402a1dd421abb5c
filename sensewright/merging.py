"""Merges one inventory into another. On a conflict, the existing value is kept and reported."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sensewright.case_variants import combine_terms, have_same_spelling, make_case_sensitive
from sensewright.concept_ids import detect_vocabulary
from sensewright.records import LabelledContext, SenseEntry, TermEntry
from sensewright.terms import Term, normalize_term_name


@dataclass(frozen=True)
class Conflict:
    term: str
    sense: str
    field: str  # "name", "concept id", "definition", or "case" for two terms
    kept: str  # for "case", a description of the outcome
    other: str
    sources: tuple[str, ...]  # of the other value

    def __str__(self) -> str:
        if self.field == "case":
            return f"'{self.term}' and '{self.other}' differ only in case: kept as {self.kept}."
        source = " and ".join(self.sources) or "the import"
        outcome = f"kept the {self.field} '{self.kept}'"
        return f"{self.term}, {self.sense}: {outcome}, where {source} has '{self.other}'."


@dataclass(frozen=True)
class TermMerge:
    # The existing senses in order, then the new ones. Lists within a sense are only appended to.
    entry: TermEntry
    # The index in `entry.senses` of each incoming sense. An index past the existing senses is a new sense.
    positions: tuple[int, ...]
    conflicts: tuple[Conflict, ...] = ()


def merge_entries(entries: dict[str, list[TermEntry]], incoming: Iterable[TermEntry]) -> list[Conflict]:
    """Merge `incoming` into `entries`, which is keyed by `normalize_term_name`, and return the conflicts."""
    conflicts: list[Conflict] = []
    for entry in incoming:
        key = normalize_term_name(entry.term.name)
        variants = {variant.term.name: variant for variant in entries.get(key, ())}
        for merge in merge_terms(list(variants.values()), [entry]):
            variants[merge.entry.term.name] = merge.entry
            conflicts += merge.conflicts
        entries[key] = list(variants.values())
    return conflicts


def merge_terms(existing: Sequence[TermEntry], incoming: Sequence[TermEntry]) -> list[TermMerge]:
    """One merge per `incoming` entry, then one without positions per `existing` entry that none matched.

    A merged term keeps its existing name. Case variants that are different terms become case-sensitive.
    """
    incoming_names = {entry.term.name for entry in incoming}
    by_name = {entry.term.name: entry for entry in existing}
    unmatched: dict[str, list[TermEntry]] = defaultdict(list)
    for entry in existing:
        if entry.term.name not in incoming_names:
            unmatched[normalize_term_name(entry.term.name)].append(entry)
    merges = []
    for entry in incoming:
        match, variants = by_name.get(entry.term.name), unmatched[normalize_term_name(entry.term.name)]
        if not match and (match := next((variant for variant in variants if _is_same_term(variant, entry)), None)):
            variants.remove(match)
        merges.append(merge_term(match, entry))
    merges += (TermMerge(entry, ()) for variants in unmatched.values() for entry in variants)
    indexes_by_key: dict[str, list[int]] = defaultdict(list)
    for index, merge in enumerate(merges):
        indexes_by_key[normalize_term_name(merge.entry.term.name)].append(index)
    for indexes in indexes_by_key.values():
        names = [merges[index].entry.term.name for index in indexes]
        if len(names) > 1 and not all(name in by_name for name in names):
            for index, name in zip(indexes, names, strict=True):
                entry, conflicts = merges[index].entry, merges[index].conflicts
                other_names = [other_name for other_name in names if other_name != name]
                if name not in by_name:
                    conflicts += (Conflict(other_names[0], "", "case", "two case-sensitive terms", name, ()),)
                entry = replace(entry, term=make_case_sensitive(entry, other_names))
                merges[index] = replace(merges[index], entry=entry, conflicts=conflicts)
    return merges


def _is_same_term(existing: TermEntry, incoming: TermEntry) -> bool:
    """For two entries whose names differ only in case."""
    if have_same_spelling(existing, incoming):
        return True
    if existing.term.match_case and incoming.term.match_case:
        return False
    if not existing.senses or not incoming.senses:
        return True
    return min(merge_term(existing, incoming).positions) < len(existing.senses)


def merge_term(existing: TermEntry | None, incoming: TermEntry) -> TermMerge:
    """Merge the senses of `incoming` into `existing`. Incoming senses never match each other."""
    if existing is None:
        return TermMerge(incoming, tuple(range(len(incoming.senses))))
    term_name = existing.term.name
    indexes_by_key: dict[tuple[str, str], list[int]] = {}
    for index, sense in enumerate(existing.senses):
        for key in _list_match_keys(sense, term_name):
            indexes_by_key.setdefault(key, []).append(index)
    senses, positions = list(existing.senses), []
    conflicts: list[Conflict] = []
    for sense in incoming.senses:
        candidates = sorted(
            {index for key in _list_match_keys(sense, term_name) for index in indexes_by_key.get(key, ())}
        )
        scores = {index: score for index in candidates if (score := _score_match(existing.senses[index], sense))}
        if scores:
            index = max(scores, key=scores.__getitem__)
            conflicts += _find_conflicts(term_name, senses[index], sense)
            senses[index] = combine_senses(senses[index], sense)
        else:
            index = len(senses)
            senses.append(sense)
        positions.append(index)
    merged_term = combine_terms(existing, incoming)
    is_rule_different = existing.term.match_case != incoming.term.match_case
    if term_name != incoming.term.name and (is_rule_different or not have_same_spelling(existing, incoming)):
        conflicts.append(Conflict(term_name, "", "case", _describe_merged_term(merged_term), incoming.term.name, ()))
    return TermMerge(TermEntry(merged_term, tuple(senses)), tuple(positions), tuple(conflicts))


def _describe_merged_term(term: Term) -> str:
    case = "case-sensitively" if term.match_case else "in any case"
    return f"one term, which matches {', '.join(term.spellings)} {case}"


def normalize_sense_name(name: str) -> str:
    """Return `name` without case, possessives or punctuation, except signs as in `CD4+` and `CD4-`."""
    words = re.findall(r"[^\W_]+|[+<>=%]|(?<=\w)-(?!\w)", re.sub(r"['’]s\b", "", name.casefold()))
    return " ".join(words) or name


def combine_senses(first: SenseEntry, second: SenseEntry) -> SenseEntry:
    name = first.name or second.name
    known_names = {name.casefold(), *(variant.casefold() for variant in first.variants), ""}
    new_variants = [
        variant for variant in dict.fromkeys((second.name, *second.variants)) if variant.casefold() not in known_names
    ]
    context_keys = set(map(_get_context_key, first.contexts))
    decision_source = first if first.decided_by or first.decided_at else second
    concept, *other_concepts = _combine_concept_ids(first, second) or ("",)
    return replace(
        first,
        name=name,
        concept=concept,
        other_concepts=tuple(other_concepts),
        variants=(*first.variants, *new_variants),
        definition=first.definition or second.definition,
        sources=tuple(dict.fromkeys((*first.sources, *second.sources))),
        attested=first.attested or second.attested,
        id=first.id or second.id,
        decided_by=decision_source.decided_by,
        decided_at=decision_source.decided_at,
        run=first.run or second.run,
        contexts=(
            *first.contexts,
            *(context for context in second.contexts if _get_context_key(context) not in context_keys),
        ),
    )


def _combine_concept_ids(first: SenseEntry, second: SenseEntry) -> tuple[str, ...]:
    """Return the ids of `first`, then those of `second` that are absent from it and do not conflict with it."""
    if not first.concept_ids or first.concept_ids == second.concept_ids:
        return second.concept_ids
    known_ids = _parse_concept_ids(first)
    incoming_ids = second.other_concepts if _has_concept_conflict(first, second) else second.concept_ids
    return *first.concept_ids, *(id for id in incoming_ids if known_ids.isdisjoint(id.upper().split("|")))


def _has_concept_conflict(existing: SenseEntry, incoming: SenseEntry) -> bool:
    """Return whether `existing` lacks `incoming.concept`, and has another id of the same vocabulary."""
    is_absent = _parse_concept_ids(existing).isdisjoint(incoming.concept.upper().split("|"))
    return is_absent and detect_vocabulary(incoming.concept) in map(detect_vocabulary, existing.concept_ids)


def _get_context_key(context: LabelledContext) -> tuple[str, int, int]:
    return context.text, context.start, context.end


def _parse_concept_ids(sense: SenseEntry) -> set[str]:
    return set("|".join(sense.concept_ids).upper().split("|")) - {""}


def _collect_name_keys(sense: SenseEntry) -> set[str]:
    return {normalize_sense_name(name) for name in (sense.name, *sense.variants) if name}


def _list_match_keys(sense: SenseEntry, term: str) -> list[tuple[str, str]]:
    """Return the keys, of which matching senses share at least one. A variant equal to `term` is no key."""
    names = _collect_name_keys(sense) - ({normalize_sense_name(term)} - {normalize_sense_name(sense.name)})
    concept_keys = (("concept", concept_id.upper()) for concept_id in sense.concept_ids)
    keys = [("id", sense.id), *concept_keys, *(("name", name) for name in names)]
    return [key for key in keys if key[1]]


def _score_match(existing: SenseEntry, incoming: SenseEntry) -> tuple[bool, ...]:
    """Return the evidence that `existing` and `incoming` are one sense, strongest first, or else ()."""
    same_name = bool(incoming.name) and normalize_sense_name(incoming.name) == normalize_sense_name(existing.name)
    same_concept = any(
        set(incoming_id.upper().split("|")) == set(existing_id.upper().split("|"))
        for incoming_id in incoming.concept_ids
        for existing_id in existing.concept_ids
    )
    concepts_differ = bool(incoming.concept and existing.concept) and _parse_concept_ids(incoming).isdisjoint(
        _parse_concept_ids(existing)
    )
    # Another project may have assigned the same id to a different sense, accepted at another time.
    same_origin = incoming.decided_at == existing.decided_at or not (incoming.name and existing.name)
    same_id = bool(incoming.id) and incoming.id == existing.id and same_origin and not concepts_differ
    share_variant = not _collect_name_keys(incoming).isdisjoint(_collect_name_keys(existing))
    name_is_listed = normalize_sense_name(incoming.name) in _collect_name_keys(existing) or normalize_sense_name(
        existing.name
    ) in _collect_name_keys(incoming)
    if not (same_name or same_concept or same_id or name_is_listed or (share_variant and not concepts_differ)):
        return ()
    is_subsumed = combine_senses(existing, incoming) == existing
    return is_subsumed, same_id, incoming.name == existing.name, same_name, same_concept, name_is_listed


def _find_conflicts(term: str, existing: SenseEntry, incoming: SenseEntry) -> list[Conflict]:
    differences = {
        "name": (existing.name, incoming.name, _collect_name_keys(existing).isdisjoint(_collect_name_keys(incoming))),
        "concept id": (existing.concept, incoming.concept, _has_concept_conflict(existing, incoming)),
        "definition": (
            existing.definition,
            incoming.definition,
            normalize_sense_name(existing.definition) != normalize_sense_name(incoming.definition),
        ),
    }
    return [
        Conflict(term, existing.label, field, existing_value, incoming_value, incoming.sources)
        for field, (existing_value, incoming_value, is_different) in differences.items()
        if existing_value and incoming_value and is_different
    ]
