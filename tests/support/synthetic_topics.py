"""A generated corpus in which each term has one sense in each of two topics. Words name their topic."""

import json
import random

from sensewright.records import Document, LabelledContext, SenseEntry, TermEntry
from sensewright.terms import Term

TOPIC_COUNT = 12
TERMS = {"AA": (0, 1), "BB": (2, 3), "mole": (4, 5), "ALL": (6, 7), "yellow fever": (8, 9), "CC": (10, 11)}


def get_word_topic(word):
    return ord(word[1]) - ord("a") if word.startswith("t") and word[2:].isdigit() else None


def generate_passage(rng, topic, term):
    words = [f"t{chr(ord('a') + topic)}{number}" for number in range(30)] + ["the", "of", "all", "all"]
    left, right = (" ".join(rng.choices(words, k=14)) for _ in range(2))
    return LabelledContext(f"{left} {term} {right}", len(left) + 1, len(left) + 1 + len(term))


def build_labelled_terms(seed=0, context_count=50):
    rng = random.Random(seed)
    return [
        TermEntry(
            Term.from_name(term),
            tuple(
                SenseEntry(
                    f"topic {topic}", contexts=tuple(generate_passage(rng, topic, term) for _ in range(context_count))
                )
                for topic in topics
            ),
        )
        for term, topics in TERMS.items()
    ]


def build_passage_documents():
    """Return the passages of `build_labelled_terms()`. A term's first 50 occurrences have its first sense."""
    texts = [context.text for entry in build_labelled_terms() for sense in entry.senses for context in sense.contexts]
    return [Document(str(number), text) for number, text in enumerate(texts)]


def write_corpus(path):
    path.write_text(
        "".join(json.dumps({"id": document.id, "text": document.text}) + "\n" for document in build_passage_documents())
    )
    return path


def write_casi(path, entries):
    lines = [
        f"{entry.term.name}|{sense.name}|{entry.term.name}|{context.start}|{context.end - 1}||{context.text}\n"
        for entry in entries
        for sense in entry.senses
        for context in sense.contexts
    ]
    path.write_text("".join(lines))
    return path
