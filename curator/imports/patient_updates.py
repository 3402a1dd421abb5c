"""Applying the minimum patient count again, after an import has filled in patients.

Before that import, each document without a patient id counted as a separate patient.
"""

from functools import cache

from curator.jobs import queue
from curator.jobs.registry import Step
from curator.models import State
from induction.index import Index, split_words
from induction.privacy.shareable_words import find_shareable_words
from inventory.actions.disambiguators import delete_corpus_models
from inventory.actions.erasure import remove_deleted_words
from inventory.actor import Actor
from inventory.models import Corpus

PATIENTS_FILLED_NOTE = (
    "Patients were filled in, so words from too few patients' notes have left this corpus's cards. "
    "Any model that learned from it was deleted with its labellings. Replace any that you exported."
)


def remove_patient_specific_words(actor: Actor, corpus: Corpus, index: Index) -> None:
    """Delete the models and surveys of `corpus`, and the card words that too few patients' notes contain."""

    shareable_mask = find_shareable_words(index)

    @cache
    def is_shareable_phrase(phrase: str) -> bool:
        word_ids = index.get_word_ids(split_words(phrase))
        return bool(shareable_mask[word_ids[word_ids >= 0]].all())

    for job in queue.list_project_jobs(actor).filter(step=Step.TRAIN_MODEL, ended_at=None):
        queue.stop_job(job, State.CANCELLED)
    delete_corpus_models(actor, corpus)
    remove_deleted_words(actor, corpus, is_shareable_phrase)
    actor.project.jobs.filter(step=Step.SURVEY_TERMS, params__corpus=corpus.pk).delete()
