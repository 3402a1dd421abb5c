"""The model's vocabulary, with idf weights and word vectors learned from unlabelled text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np
import pyarrow as pa
from scipy import sparse

from induction.index.tokens import fold_case_array, tokenize_texts
from induction.privacy.form_flags import classify_forms
from induction.privacy.name_evidence import NameEvidence
from induction.privacy.shareable_words import select_shareable
from induction.stop_words import is_content_word
from induction.vectors import normalize_rows
from induction.vectors.truncated_svd import compute_left_singular_vectors
from sensewright.progress import ProgressCallback
from sensewright.records import Document

_VECTOR_DIMENSIONS = 256
MAX_VOCABULARY_SIZE = 60_000
_STEM_LENGTH = 5
_TEXT_BATCH_SIZE = 2000


@dataclass(frozen=True, eq=False)
class Vocabulary:
    words: list[str]  # case folded
    weights: np.ndarray  # (words,) sqrt(idf); 0 for a stop word or number
    vectors: np.ndarray  # (words, dimensions) float32

    def __len__(self) -> int:
        return len(self.words)

    def get_word_ids(self, folded_words: Sequence[str]) -> np.ndarray:
        """Return the id of each of `folded_words`, or -1 if it is out of vocabulary."""
        return np.fromiter(map(self._ids.get, folded_words, repeat(-1)), np.int32, len(folded_words))

    @cached_property
    def stems(self) -> np.ndarray:
        """For each word, the id of the most frequent content word with the same prefix."""
        word_by_prefix: dict[str, int] = {}
        stems = np.arange(len(self), dtype=np.int32)
        for word_id in np.argsort(self.weights, kind="stable")[np.count_nonzero(self.weights == 0) :].tolist():
            stems[word_id] = word_by_prefix.setdefault(self.words[word_id][:_STEM_LENGTH], word_id)
        return stems

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: word_id for word_id, word in enumerate(self.words)}


def get_patient_key(document: Document) -> str:
    """Identify the patient of `document`. A document without one counts as a separate patient."""
    return f"patient {document.patient}" if document.patient else f"document {document.id or document.text}"


def build_vocabulary(sources: Sequence[Sequence[Document]], progress: ProgressCallback) -> Vocabulary:
    """Keep only shareable words. Patients are counted per source, since `sources` may share documents."""
    texts = sorted({document.text for source in sources for document in source})
    words, counts, evidence = _count_words(texts, progress)
    text_rows = {text: row for row, text in enumerate(texts)}
    identified_sources = [[document for document in source if document.patient or document.pmid] for source in sources]
    patient_counts = _count_patients(sources, text_rows, counts)
    identified_counts = _count_patients(identified_sources, text_rows, counts)
    document_frequency = counts.getnnz(axis=0)
    selected_ids = np.flatnonzero(select_shareable(evidence, patient_counts, identified_counts))
    selected_ids = selected_ids[np.argsort(-document_frequency[selected_ids], kind="stable")[:MAX_VOCABULARY_SIZE]]
    # Alphabetical, so that the model file does not reveal the word order of the text.
    selected_ids = np.array(sorted(selected_ids.tolist(), key=words.__getitem__), np.int64)
    words = [words[word_id] for word_id in selected_ids]
    is_content = np.array([is_content_word(word) for word in words], bool)
    weights = (np.sqrt(np.log((len(texts) + 1) / document_frequency[selected_ids])) * is_content).astype(np.float32)
    return Vocabulary(words, weights, _compute_lsa_vectors(apply_tf_idf(counts[:, selected_ids], weights), progress))


def _count_patients(
    sources: Sequence[Sequence[Document]], text_rows: Mapping[str, int], counts: sparse.csr_matrix
) -> np.ndarray:
    """Return each word's highest patient count in any source. `text_rows` maps texts to `counts` rows."""
    patient_counts = np.zeros(counts.shape[1], np.int64)
    for source in filter(None, sources):
        patient_indices: dict[str, int] = {}
        patients = [patient_indices.setdefault(get_patient_key(document), len(patient_indices)) for document in source]
        coo_arrays = (np.ones(len(source), np.float32), (patients, [text_rows[document.text] for document in source]))
        patient_texts = sparse.csr_matrix(coo_arrays, (len(patient_indices), len(text_rows)))
        patient_counts = np.maximum(patient_counts, (patient_texts @ counts).getnnz(axis=0))
    return patient_counts


def apply_tf_idf(counts: sparse.csr_matrix, weights: np.ndarray) -> sparse.csr_matrix:
    """Replace `counts` in place with log(1 + count) * `weights`, normalized to unit rows."""
    counts.data = np.log(1 + counts.data) * weights.take(counts.indices)  # `log1p` is not vectorised
    counts.eliminate_zeros()
    row_sizes = np.diff(counts.indptr)
    row_norms = np.sqrt(np.add.reduceat(np.square(counts.data), counts.indptr[:-1][row_sizes > 0]))
    counts.data /= np.repeat(row_norms, row_sizes[row_sizes > 0])
    return counts


def _count_words(texts: Sequence[str], progress: ProgressCallback) -> tuple[list[str], sparse.csr_matrix, NameEvidence]:
    evidence = NameEvidence()
    word_ids: dict[str, int] = {}
    blocks = [sparse.csr_matrix((0, 0), dtype=np.float32)]
    for batch_start in range(0, len(texts), _TEXT_BATCH_SIZE):
        progress("Counting words", batch_start, len(texts))
        tokens = tokenize_texts(pa.array(texts[batch_start : batch_start + _TEXT_BATCH_SIZE], pa.string()))
        form_to_word = np.array(
            [word_ids.setdefault(word, len(word_ids)) for word in fold_case_array(tokens.forms).to_pylist()]
        )
        token_words = form_to_word.astype(np.int32)[tokens.form_ids]
        evidence.add_tokens(
            token_words, classify_forms(tokens.forms)[tokens.form_ids], tokens.punctuation, tokens.document_bounds
        )
        csr_arrays = (np.ones(len(tokens.form_ids), np.float32), token_words, tokens.document_bounds)
        blocks.append(sparse.csr_matrix(csr_arrays, (len(tokens.document_bounds) - 1, len(word_ids))))
        blocks[-1].sum_duplicates()
    for block in blocks:
        block.resize(block.shape[0], len(word_ids))
    return list(word_ids), sparse.vstack(blocks, format="csr"), evidence


def _compute_lsa_vectors(bags: sparse.csr_matrix, progress: ProgressCallback) -> np.ndarray:
    """Return word vectors by latent semantic analysis of `bags`, with shape (words, dimensions)."""
    if not bags.nnz:
        return np.zeros((bags.shape[1], 1), np.float32)
    dimensions = min(_VECTOR_DIMENSIONS, *bags.shape)
    vectors = normalize_rows(compute_left_singular_vectors([bags.T.tocsr()], dimensions, 0, progress))
    # Centring maps the average text to 0, so that unrelated texts have a cosine near 0.
    word_mass = np.asarray(bags.sum(axis=0)).ravel()
    vectors[word_mass > 0] -= word_mass @ vectors / word_mass.sum()
    return vectors.astype(np.float16).astype(np.float32)  # the precision of the model file
