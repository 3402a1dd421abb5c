"""Selects each candidate's suggested name and records its source."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np

from induction.expansion import Expansions, LongForm, Mentions
from induction.expansion.name_similarity import (
    NEAR_DUPLICATE_SIMILARITY,
    compute_name_similarity,
    select_preferred_spelling,
)
from induction.expansion.person_name_filter import is_shareable_name
from induction.index import Index, Punctuation
from induction.index.lexicon import concatenate_ranges
from induction.privacy.shareable_words import MIN_PATIENTS
from induction.results import Candidate, NameSource
from induction.workspace import Workspace
from sensewright.records import SenseEntry

_MIN_PROBABILITY = 0.2
_MIN_UNSEEN_PROBABILITY = 0.4  # for an inventory long form with no mention in the corpus
_TOP_K, _MIN_TOP_K_PROBABILITY = 6, 0.02


def select_long_form(probabilities: np.ndarray, forms: Sequence[LongForm]) -> tuple[int, float]:
    """Return the index and probability of the best of `forms`, pooling `probabilities` of near-duplicates."""
    top_indices = np.argsort(-probabilities, kind="stable")[:_TOP_K].tolist()
    top_indices = [form_index for form_index in top_indices if probabilities[form_index] >= _MIN_TOP_K_PROBABILITY]

    def pool_probability(form_index: int) -> float:
        return sum(
            float(probabilities[other])
            for other in top_indices
            if _are_near_duplicates(forms[form_index], forms[other])
        )

    return max(
        ((form_index, pool_probability(form_index)) for form_index in top_indices), key=itemgetter(1), default=(-1, 0.0)
    )


def _are_near_duplicates(first: LongForm, second: LongForm) -> bool:
    if first is second or (first.known_sense_index is not None and first.known_sense_index == second.known_sense_index):
        return True
    return compute_name_similarity(first.name, second.name) >= NEAR_DUPLICATE_SIMILARITY


def name_candidates(
    workspace: Workspace,
    candidates: Sequence[Candidate],
    expansions: Expansions,
    selections: Sequence[tuple[int, float]],
    definition_counts: np.ndarray,
    known_senses: Sequence[SenseEntry],
) -> list[Candidate]:
    """Return `candidates` with names. `definition_counts` (candidates, long forms) counts documents."""
    named_candidates = [replace(candidate, name=None, name_source=None, name_support=0) for candidate in candidates]
    selected_forms = {
        candidate: form_index
        for candidate, (form_index, probability) in enumerate(selections)
        if not candidates[candidate].leftover
        and probability >= _MIN_PROBABILITY
        and (expansions.long_forms[form_index].document_count or probability >= _MIN_UNSEEN_PROBABILITY)
    }
    shareable_names = _get_shareable_names(workspace, expansions, sorted(set(selected_forms.values())))
    for candidate, form_index in selected_forms.items():
        form = expansions.long_forms[form_index]
        definition_count = int(definition_counts[candidate, form_index])
        if form_index in shareable_names:
            sense = form.known_sense_index
            source: NameSource = "defined" if definition_count else "spelled-out" if sense is None else "inventory"
            name = known_senses[sense].name if sense is not None and not definition_count else ""
            named_candidates[candidate] = replace(
                named_candidates[candidate],
                name=name or shareable_names[form_index],
                name_source=source,
                name_support=definition_count or form.document_count,
            )
    return named_candidates


def _get_shareable_names(workspace: Workspace, expansions: Expansions, form_indices: list[int]) -> dict[int, str]:
    """Map each of `form_indices` to its preferred spelling, omitting names that could identify a person."""
    index, forms, mentions = workspace.index, expansions.long_forms, expansions.mentions
    names = {
        form_index: forms[form_index].name
        for form_index in form_indices
        if forms[form_index].known_sense_index is not None
    }
    corpus_forms = [form_index for form_index in form_indices if form_index not in names]
    spellings = _read_mention_spellings(index, mentions, corpus_forms)
    for form_index in corpus_forms:
        patients = set(index.patient_keys[mentions.document_indices[mentions.long_form_indices == form_index]].tolist())
        if forms[form_index].definition_count or len(patients) >= MIN_PATIENTS:
            spelling_counts = Counter(spellings[form_index])
            if forms[form_index].definition_count:
                # Spellings rebuilt from tokens lose brackets and commas, so prefer the definition's.
                max_count = max(spelling_counts.values(), default=0)
                spelling_counts[forms[form_index].name] += forms[form_index].definition_count + max_count
            name = select_preferred_spelling(spelling_counts)
            if is_shareable_name(workspace, [name, *spellings[form_index]]):
                names[form_index] = name
    return names


def _read_mention_spellings(index: Index, mentions: Mentions, form_indices: list[int]) -> dict[int, list[str]]:
    """Map each of `form_indices` to the text of its mentions, preserving case and hyphens."""
    mention_indices = np.flatnonzero(np.isin(mentions.long_form_indices, form_indices))
    first, last = mentions.first_positions[mention_indices], mentions.last_positions[mention_indices]
    positions = concatenate_ranges(first, last + 1)
    hyphen_mask = (index.get_punctuation_at(positions) == Punctuation.JOINED).tolist()
    forms = index.forms.take(index.get_forms_at(positions))
    tokens = [form + ("-" if is_hyphenated else " ") for form, is_hyphenated in zip(forms, hyphen_mask, strict=True)]
    spellings: dict[int, list[str]] = {form_index: [] for form_index in form_indices}
    start = 0
    for form_index, end in zip(
        mentions.long_form_indices[mention_indices].tolist(), np.cumsum(last + 1 - first).tolist(), strict=True
    ):
        spellings[form_index].append("".join(tokens[start:end]).replace("-s ", "'s ").replace("-S ", "'S ")[:-1])
        start = end
    return spellings
