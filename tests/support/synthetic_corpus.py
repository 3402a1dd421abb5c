"""A small generated corpus in which PCA has two senses with distinct vocabularies."""

import random

from sensewright.records import Document

TOPICS = {
    "pain": "morphine pump bolus analgesia lockout postoperative opioid dose nausea epidural infusion relief",
    "statistics": "variance loadings eigenvalue matrix cluster factor scores axis dimension rotation plot",
}
FILLER = "the of and in with was for patients study results showed after were two"


def build_topic_documents(count_per_topic=60, seed=0):
    """Return `count_per_topic` documents for each topic, with ids such as `pain-3`."""
    rng = random.Random(seed)
    documents = []
    for number in range(count_per_topic):
        for topic, vocabulary in TOPICS.items():
            words = rng.choices(vocabulary.split(), k=24) + rng.choices(FILLER.split(), k=16)
            rng.shuffle(words)
            words.insert(rng.randrange(5, 35), "PCA")
            date = str(2000 + number % 20)
            documents.append(Document(f"{topic}-{number}", " ".join(words) + ".", date=date, kind=topic))
    return documents
