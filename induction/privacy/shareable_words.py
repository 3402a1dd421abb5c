"""The rule for shareable words: those that a card, a suggested name or a model may contain."""

from collections.abc import Collection
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from induction.index import Index
from induction.index.patients import limit_patients_per_word
from induction.index.tokens import fold_case_array, tokenize_texts
from induction.privacy.form_flags import FormFlags, classify_forms
from induction.privacy.name_evidence import NameEvidence

# A word from fewer patients' notes could be a name, or otherwise point to one person.
MIN_PATIENTS = 3
# Part of the key of the word flags that an index caches. Increment it whenever this package's results change.
RULE_VERSION = 2


def select_shareable(evidence: NameEvidence, patient_counts: np.ndarray, identified_counts: np.ndarray) -> np.ndarray:
    """Return whether each word is shareable. All arrays have shape (words,).

    `patient_counts` counts a document without a patient id as one patient. All such documents may belong to
    the same person, so a name-like word is judged by `identified_counts`: distinct patient ids and PMIDs.
    """
    is_person, is_name_like = evidence.classify_words(len(patient_counts))
    return ~is_person & (np.where(is_name_like, identified_counts, patient_counts) >= MIN_PATIENTS)


def find_shareable_words(index: Index) -> np.ndarray:
    """Return whether each word of `index` is shareable, in one pass over its tokens."""
    form_flags, evidence = classify_forms(index.forms.array), NameEvidence()
    word_patient_pairs = [(np.zeros(0, np.int32), np.zeros(0, np.int64))]
    for shard in index.shards:
        forms = shard.get_forms()
        words, flags = index.form_word_ids.take(forms), form_flags.take(forms)
        evidence.add_tokens(words, flags, shard.get_punctuation(), shard.get_document_bounds())
        has_pmid = pc.binary_length(shard.read_column("pmid")).to_numpy() > 0
        patients = index.patient_keys[shard.first_document :][: len(has_pmid)]
        token_counts = np.diff(shard.get_document_bounds())
        # Lower-case tokens are the majority, and are skipped because they are rarely of a name-like word.
        is_counted = np.repeat((patients > 0) | has_pmid, token_counts) & (flags & FormFlags.LOWER == 0)
        word_patient_pairs.append(limit_patients_per_word(words[is_counted], patients.repeat(token_counts)[is_counted]))
    identified_words, _ = limit_patients_per_word(*map(np.concatenate, zip(*word_patient_pairs, strict=True)))
    identified_counts = np.bincount(identified_words, minlength=len(index.words))
    return select_shareable(evidence, index.patient_frequency, identified_counts)


def find_name_like_words(texts: Collection[str]) -> set[str]:
    """Return the case-folded words of `texts` that are not shareable without patient ids, however common."""
    tokens, evidence = tokenize_texts(pa.array(list(texts), pa.string())), NameEvidence()
    encoded = fold_case_array(tokens.forms).dictionary_encode()
    words = encoded.indices.to_numpy()[tokens.form_ids]
    evidence.add_tokens(
        words, classify_forms(tokens.forms)[tokens.form_ids], tokens.punctuation, tokens.document_bounds
    )
    _, is_name_like = evidence.classify_words(len(encoded.dictionary))
    return set(compress(encoded.dictionary.to_pylist(), is_name_like))
