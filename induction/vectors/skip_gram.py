"""The paper's vectors: skip-gram in 100 dimensions on case-folded words, with word2vec's other defaults."""

import numpy as np
from gensim.models import Word2Vec
from gensim.models.word2vec import MAX_WORDS_IN_BATCH

from induction.index import Index
from induction.settings import RunSettings
from induction.vectors.corpus_words import sort_by_frequency
from induction.vectors.word_vectors import WordVectors
from sensewright.progress import ProgressCallback

DIMENSIONS = 100
_EPOCHS = 5
_MIN_COUNT = 5
_INITIAL_LEARNING_RATE, _FINAL_LEARNING_RATE = 0.025, 0.0001
# gensim's training threads cannot be cancelled, so each call gets about one second of work.
_TOKENS_PER_BATCH = 200_000


def build_vectors(index: Index, settings: RunSettings, progress: ProgressCallback) -> WordVectors:
    words = np.flatnonzero(index.word_counts >= _MIN_COUNT)
    if len(words) < 2:
        return WordVectors([], np.empty((0, DIMENSIONS), dtype=np.float32))
    # Multiple workers would update the vectors in a nondeterministic order.
    # gensim sees word ids only, so that its log lines can hold no corpus text.
    model = Word2Vec(vector_size=DIMENSIONS, sg=1, min_count=1, workers=1, seed=settings.seed % 2**32)
    model.lifecycle_events = None
    model.build_vocab_from_freq(dict(zip(words.tolist(), index.word_counts[words].tolist(), strict=True)))

    rng, lengths = np.random.default_rng(settings.seed), np.diff(index.document_bounds)
    trained_count, total_count = 0, _EPOCHS * index.token_count
    for _ in range(_EPOCHS):
        # Shuffle, because corpora are often sorted by topic and the last topic would dominate.
        order = rng.permutation(index.document_count)
        batch_numbers = np.cumsum(lengths[order]) // _TOKENS_PER_BATCH
        for documents in np.split(order, np.flatnonzero(np.diff(batch_numbers)) + 1):
            progress("Training skip-gram vectors", trained_count, total_count)
            token_count = int(lengths[documents].sum())
            start_rate, end_rate = np.interp(
                [trained_count, trained_count + token_count],
                [0, total_count],
                [_INITIAL_LEARNING_RATE, _FINAL_LEARNING_RATE],
            )
            if token_count:
                sentences = _read_sentences(index, documents)
                model.train(sentences, total_words=token_count, epochs=1, start_alpha=start_rate, end_alpha=end_rate)
            trained_count += token_count
    return sort_by_frequency(index, np.array(model.wv.index_to_key), model.wv.vectors)


def _read_sentences(index: Index, documents: np.ndarray) -> list[list[int]]:
    """Return `documents` as lists of word ids. Long ones are split, because gensim would truncate them."""
    words, bounds = index.get_document_words(documents)
    return [
        document[start : start + MAX_WORDS_IN_BATCH].tolist()
        for document in np.split(words, bounds[1:-1])
        for start in range(0, len(document), MAX_WORDS_IN_BATCH)
    ]
