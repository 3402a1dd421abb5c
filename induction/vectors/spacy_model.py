"""The word vectors of an installed spaCy or scispaCy model."""

import re
from importlib.metadata import entry_points

import numpy as np

from induction.index import Index
from induction.settings import RunSettings
from induction.vectors.corpus_words import restrict_to_corpus
from induction.vectors.word_vectors import WordVectors
from sensewright.errors import UserError
from sensewright.progress import ProgressCallback

# The only official source of scispaCy models. Similarly named PyPI packages are from third parties.
_SCISPACY_MODEL_URL = "https://s3-us-west-2.amazonaws.com/ai2-s2-scispacy/releases/v0.5.4/{}-0.5.4.tar.gz"
_MODEL_NAME_PATTERN = re.compile(r"[a-z]{2,3}(_[a-z0-9]+)+")


def build_vectors(index: Index, settings: RunSettings, progress: ProgressCallback) -> WordVectors:
    progress("Reading word vectors", 0, 0)
    return restrict_to_corpus(index, f"The model {settings.vectors}", *read_spacy_vectors(settings.vectors))


def read_spacy_vectors(model_name: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Return the model's words, the row of each, and the vectors (rows, d). Words can share a row."""
    if not _MODEL_NAME_PATTERN.fullmatch(model_name):
        raise UserError(f"There is no file '{model_name}'; choose counts, skip-gram, a word2vec file or a spaCy model.")
    # Only a package that declares itself a model is imported, since the name may come from a form.
    if model_name not in entry_points(group="spacy_models").names:
        raise UserError(f"The model {model_name} is not installed; install it with: {get_install_command(model_name)}")
    import spacy

    meta = spacy.util.get_model_meta(spacy.util.get_package_path(model_name))
    vocabulary = spacy.load(model_name, exclude=meta.get("components", [])).vocab
    rows_by_key = vocabulary.vectors.key2row
    if not rows_by_key:
        raise UserError(f"The model {model_name} holds no word vectors, so choose one that ends in _md or _lg.")
    keys = [key for key in rows_by_key if key in vocabulary.strings]
    words = [vocabulary.strings[key] for key in keys]
    return words, np.array([rows_by_key[key] for key in keys]), np.asarray(vocabulary.vectors.data)


def get_install_command(model_name: str) -> str:
    if model_name.startswith(("en_core_sci_", "en_ner_")):
        return f"pip install {_SCISPACY_MODEL_URL.format(model_name)}"
    return f"python -m spacy download {model_name}"
