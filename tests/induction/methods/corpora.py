"""Synthetic corpora in which each topic has its own vocabulary, and a helper that runs induction on them."""

import random
from collections import Counter
from itertools import product

import numpy as np

from induction.index import build_index
from induction.pipeline.runner import induce_term, prepare_workspace
from induction.settings import RunSettings
from sensewright.records import Document
from sensewright.terms import Term

_SUFFIXES = ["".join(letters) for letters in product("bdfgklmn", "aeiou")]
_FILLER_WORDS = ["the", "of", "and", "in", "with", "was", "for", "results", "showed", "after"]


def generate_sentence(rng, topic, target, words=24):
    """Return a sentence with `target` at its centre and words that are mostly prefixed with `topic`."""
    tokens = [topic + rng.choice(_SUFFIXES) if rng.random() < 0.7 else rng.choice(_FILLER_WORDS) for _ in range(words)]
    tokens.insert(words // 2, target)
    return " ".join(tokens) + "."


def generate_documents(counts, target="XY", seed=0, kind=None):
    """Return `counts[topic]` documents per topic. `kind` defaults to the topic."""
    rng = random.Random(f"{seed} {target} {sorted(counts)}")
    return [
        Document(f"{topic}-{target}-{seed}-{index}", generate_sentence(rng, topic, target), kind=kind or topic)
        for topic, count in counts.items()
        for index in range(count)
    ]


def generate_background_documents():
    """Return documents without the term, so that the word vectors cover other topics too."""
    return generate_documents({f"zu{suffix}": 12 for suffix in _SUFFIXES}, target="and")


def build_workspace(corpus, directory, **settings):
    return prepare_workspace(
        build_index([*corpus, *generate_background_documents()], directory / "index"), RunSettings(**settings)
    )


class InductionRun:
    def __init__(self, corpus, directory, term="XY", **settings):
        self.workspace = build_workspace(corpus, directory, **settings)
        self.result = induce_term(self.workspace, Term.from_name(term))
        self.candidate_indices, self.probabilities = (self.result.assignments.candidate, self.result.assignments.p)
        self.kinds = np.array(self.workspace.index.read_column("kind", self.result.assignments.document))
        self.candidates = [candidate for candidate in self.result.candidates if not candidate.leftover]

    def get_majority_candidate(self, kind):
        """Return the index of the candidate with the most occurrences of `kind`."""
        return Counter(self.candidate_indices[self.kinds == kind].tolist()).most_common(1)[0][0]

    def has_dedicated_candidate(self, kind):
        candidate = self.get_majority_candidate(kind)
        is_assigned, is_kind = self.candidate_indices == candidate, self.kinds == kind
        return candidate < len(self.candidates) and (is_assigned & is_kind).sum() >= 0.8 * max(
            is_assigned.sum(), is_kind.sum()
        )
