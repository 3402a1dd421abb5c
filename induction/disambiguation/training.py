"""Training a model on an inventory's contexts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from zlib import crc32

import numpy as np

from induction.disambiguation.features import FeatureExtractor
from induction.disambiguation.labels import MIN_SENSE_CONTEXTS
from induction.disambiguation.local_definitions import find_local_long_forms
from induction.disambiguation.model import Model
from induction.disambiguation.ridge import RidgeTrainer
from induction.disambiguation.term_finder import TermFinder, TermMatches, TextBatch
from induction.disambiguation.term_model import TermModel
from induction.disambiguation.vocabulary import Vocabulary, build_vocabulary, get_patient_key
from induction.expansion.name_similarity import normalize_long_form, select_preferred_spelling
from induction.expansion.person_name_filter import is_possible_person_name
from induction.index.tokens import fold_case, split_words
from induction.privacy.shareable_words import MIN_PATIENTS
from sensewright.errors import UserError
from sensewright.formats.readers import msh_wsd
from sensewright.progress import ProgressCallback, ignore_progress
from sensewright.records import Document, Inventory, LabelledContext, SenseEntry, TermEntry

# Fitting is cubic in a term's contexts, so the largest senses are subsampled beyond this limit.
MAX_TERM_CONTEXTS = 2000
# Contexts assigned by an induction method fill a sense up to this size, with a lower sample weight.
SENSE_CONTEXT_TARGET = 200
ASSIGNED_SAMPLE_WEIGHT = 0.3
_LONG_FORM_PURITY = 0.9
_MAX_EXPORTED_SIDE_LENGTH = 400  # characters on each side of the term in an exported context

Corpora = Sequence[Sequence[Document]]


def train(inventory: Inventory, corpora: Corpora = (), progress: ProgressCallback = ignore_progress) -> Model:
    """Train on `inventory`. `corpora` is unlabelled, and must include non-imported contexts' documents."""
    vocabulary, iter_training_sets = prepare_training_sets(inventory, corpora, progress)
    return Model(inventory.name, vocabulary, [training_set.fit_model() for training_set in iter_training_sets])


def prepare_training_sets(
    inventory: Inventory, corpora: Corpora, progress: ProgressCallback
) -> tuple[Vocabulary, Iterator["TermTrainingSet"]]:
    entries = [entry for entry in inventory.terms if entry.senses]
    if not entries:
        raise UserError("The inventory has no senses to learn.")
    patients = {document.id: document.patient for corpus in corpora for document in corpus if document.patient}
    # Only corpora have patient ids, so words are counted there and not again in contexts taken from them.
    passages = [
        Document(context.document, context.text, patients.get(context.document, ""), pmid=_get_pmid(sense, context))
        for entry in entries
        for sense in entry.senses
        for context in sense.contexts
        if context.origin == "imported" or not corpora
    ]
    vocabulary = build_vocabulary([passages, *corpora], progress)

    def iter_training_sets() -> Iterator[TermTrainingSet]:
        for term_index, entry in enumerate(entries):
            progress("Learning senses", term_index, len(entries))
            yield TermTrainingSet(entry, vocabulary, patients)

    return vocabulary, iter_training_sets()


def _get_pmid(sense: SenseEntry, context: LabelledContext) -> str:
    """Return the PMID of `context` if it is a whole abstract from an MSH WSD file, and otherwise "".

    An export in that format writes numeric note ids as PMIDs, but cuts their text to short passages.
    """
    is_abstract = max(context.start, len(context.text) - context.end) > _MAX_EXPORTED_SIDE_LENGTH
    is_from_msh_wsd = msh_wsd.SOURCE in sense.sources and context.origin == "imported"
    return context.document if is_from_msh_wsd and is_abstract and context.document.isdecimal() else ""


class TermTrainingSet:
    """One term's contexts and features. Only `labels` depends on the contexts' senses."""

    def __init__(self, entry: TermEntry, vocabulary: Vocabulary, patients: Mapping[str, str]) -> None:
        self.entry, self._vocabulary = entry, vocabulary
        pairs = [(context, index) for index, sense in enumerate(entry.senses) for context in sense.contexts]
        # Hash order makes training independent of the row order in the inventory file.
        pairs.sort(key=lambda pair: (pair[0].origin == "assigned", _hash_context(pair[0]), pair[0].start))
        self.contexts = [context for context, _ in pairs]
        self.labels = np.array([sense for _, sense in pairs], np.int64)
        self.is_assigned = np.array([context.origin == "assigned" for context in self.contexts], bool)
        documents = [
            Document(context.document, context.text, patients.get(context.document, "")) for context in self.contexts
        ]
        self._patient_keys = list(map(get_patient_key, documents))
        # Contexts with the same text or patient are not independent, so they share a group and a fold.
        self.group_ids = _factorize_keys([document.patient or document.text for document in documents])
        self.long_forms: dict[int, str] = {}
        self._full_trainer: RidgeTrainer | None = None
        if pairs:
            self._extract_features()

    def _extract_features(self) -> None:
        batch = TextBatch([context.text for context in self.contexts])
        spans = [(0, index, context.start, context.end) for index, context in enumerate(self.contexts)]
        matches = TermMatches.from_rows(np.vstack([TermFinder([self.entry.term]).find_matches(batch).to_rows(), spans]))
        match_indices = {row: index for index, row in enumerate(map(tuple, matches.to_rows().tolist()))}
        rows = [match_indices[row] for row in spans]
        extractor = FeatureExtractor(batch, matches, self._vocabulary)
        self.features = extractor.build_features().select_occurrences(np.array(rows))
        long_forms = find_local_long_forms(batch, matches, extractor)
        self.long_forms = {index: long_forms[row] for index, row in enumerate(rows) if row in long_forms}
        if len(rows) <= MAX_TERM_CONTEXTS:
            self._full_trainer = RidgeTrainer(self.features)

    def fit_model(self, training_mask: np.ndarray | None = None) -> TermModel:
        """Fit on the contexts in `training_mask`, by default all. The labels of the others are not read."""
        rows = np.arange(len(self.contexts)) if training_mask is None else np.flatnonzero(training_mask)
        rows_by_sense = [rows[self.labels[rows] == sense] for sense in range(len(self.entry.senses))]
        context_counts = tuple(map(len, rows_by_sense))
        classifier = None
        if learnable_rows := [
            self._limit_assigned_rows(sense_rows)
            for sense_rows in rows_by_sense
            if len(sense_rows) >= MIN_SENSE_CONTEXTS
        ]:
            sense_cap = max(_compute_sense_cap(list(map(len, learnable_rows))), MIN_SENSE_CONTEXTS)
            training_rows = np.sort(np.concatenate([sense_rows[:sense_cap] for sense_rows in learnable_rows]))
            sample_weights = np.where(self.is_assigned[training_rows], ASSIGNED_SAMPLE_WEIGHT, 1.0)
            trainer = self._full_trainer or RidgeTrainer(self.features.select_occurrences(training_rows))
            trainer_rows = training_rows if self._full_trainer else np.arange(len(training_rows))
            classifier = trainer.fit(
                trainer_rows, self.labels[training_rows], sample_weights, self.group_ids[training_rows]
            )
        senses = tuple(map(_build_model_sense, self.entry.senses, self._learn_long_forms(rows)))
        return TermModel(self.entry.term, senses, context_counts, classifier)

    def _limit_assigned_rows(self, sense_rows: np.ndarray) -> np.ndarray:
        return sense_rows[: max(int((~self.is_assigned[sense_rows]).sum()), SENSE_CONTEXT_TARGET)]

    def _learn_long_forms(self, rows: np.ndarray) -> list[list[str]]:
        """Return each sense's long forms: those defined by `MIN_PATIENTS` patients, ignoring rare labels."""
        rows_by_long_form = defaultdict(list)
        for row in rows.tolist():
            if row in self.long_forms:
                rows_by_long_form[normalize_long_form(self.long_forms[row])].append(row)
        long_forms_by_sense: list[list[str]] = [[] for _ in self.entry.senses]
        for defining_rows in sorted(rows_by_long_form.values(), key=len, reverse=True):
            if len({self._patient_keys[row] for row in defining_rows}) >= MIN_PATIENTS:
                spellings = Counter(self.long_forms[row] for row in defining_rows)
                name = select_preferred_spelling(spellings)
                is_shareable = self._vocabulary.get_word_ids(split_words(fold_case(name))).min(initial=0) >= 0
                if is_shareable and not is_possible_person_name([name, *spellings]):
                    sense_counts = np.bincount(self.labels[defining_rows])
                    for sense in np.flatnonzero(sense_counts > (1 - _LONG_FORM_PURITY) * len(defining_rows)):
                        long_forms_by_sense[sense].append(name)
        return long_forms_by_sense


def _build_model_sense(sense: SenseEntry, long_forms: list[str]) -> SenseEntry:
    """Copy `sense` with `long_forms` as extra variants, dropping its contexts and its reviewer."""
    known_keys = set(map(normalize_long_form, (sense.name, *sense.variants)))
    new_names = [name for name in long_forms if normalize_long_form(name) not in known_keys]
    return replace(SenseEntry(sense.name, sense.concept, (*sense.variants, *new_names)), id=sense.id)


def _compute_sense_cap(sense_sizes: list[int]) -> int:
    """Return the per-sense cap that keeps the total within `MAX_TERM_CONTEXTS` and small senses whole."""
    remaining = MAX_TERM_CONTEXTS
    for index, size in enumerate(sorted(sense_sizes)):
        if size > (equal_share := remaining // (len(sense_sizes) - index)):
            return equal_share
        remaining -= size
    return MAX_TERM_CONTEXTS


def _hash_context(context: LabelledContext) -> int:
    return crc32(context.text.encode())


def _factorize_keys(keys: list[str]) -> np.ndarray:
    codes: dict[str, int] = {}
    return np.array([codes.setdefault(key, len(codes)) for key in keys], np.int64)
