"""Generated notes on three topics, with any phrase in the middle."""

import random

from sensewright.records import Document, LabelledContext

TOPICS = {
    "nerve": "relapse lesions demyelination interferon disability fatigue optic neuritis plaques spinal",
    "valve": "echocardiogram gradient leaflet rheumatic murmur atrium calcified balloon doppler diastolic",
    "other": "wound dressing suture drain fever culture antibiotic swelling redness healing",
}


def generate_notes(topic, phrase, count, seed=0, patient=""):
    rng = random.Random(f"{topic} {phrase} {seed}")
    for number in range(count):
        before, after = (" ".join(rng.choices(TOPICS[topic].split(), k=12)) for _ in range(2))
        preposition = "with" if topic == "nerve" else "for"
        yield Document(f"{topic}-{phrase}-{number}", f"{before} {preposition} {phrase} was {after}.", patient)


def build_topic_contexts(topic, phrase="MS", count=20):
    texts = [note.text for note in generate_notes(topic, phrase, count, seed=1)]
    return tuple(LabelledContext(text, text.index("MS"), text.index("MS") + 2) for text in texts)
