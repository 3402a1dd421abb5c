"""Removing data derived from deleted documents. Senses and verdicts are kept."""

from collections.abc import Callable, Sequence

from django.db import transaction
from django.utils import timezone

from inventory.actions.projection import project_decisions
from inventory.actions.projects import lock_project
from inventory.actor import Actor
from inventory.models import Candidate, Corpus, Role, Sample, Sense, TermRun
from inventory.queries.senses import list_project_contexts

DELETE_BATCH_SIZE = 2000


@transaction.atomic
def delete_contexts(actor: Actor, context_ids: Sequence[int]) -> None:
    """Delete `context_ids`, and their senses' profile words and suggested names found in no other context."""
    actor.require_role(Role.ADMIN)
    sense_ids: set[int] = set()
    for offset in range(0, len(context_ids), DELETE_BATCH_SIZE):
        batch = list_project_contexts(actor).filter(pk__in=context_ids[offset : offset + DELETE_BATCH_SIZE])
        sense_ids.update(batch.values_list("sense", flat=True))
        batch.delete()
    for sense in Sense.objects.in_bulk(sense_ids).values():
        remaining_text = "\n".join(sense.contexts.values_list("text", flat=True)).casefold()
        sense.profile = [word for word in sense.profile if word.casefold() in remaining_text]
        sense.suggested_name = sense.suggested_name if sense.suggested_name.casefold() in remaining_text else ""
        sense.save(update_fields=["profile", "suggested_name"])


@transaction.atomic
def remove_deleted_words(actor: Actor, corpus: Corpus, is_in_corpus: Callable[[str], bool]) -> None:
    """Remove the suggested names and profile words for which `is_in_corpus` returns False."""
    actor.require_role(Role.ADMIN)
    cards = Candidate.objects.filter(term_run__run__corpus=corpus)
    for card in cards.only("profile", "common", "name", "name_source").iterator():
        remaining_words = {field: list(filter(is_in_corpus, getattr(card, field))) for field in ("profile", "common")}
        is_name_deleted = card.name_source not in ("inventory", "person") and not is_in_corpus(card.name)
        if is_name_deleted or any(words != getattr(card, field) for field, words in remaining_words.items()):
            name_fields = {"name": "", "name_source": "", "name_support": 0} if is_name_deleted else {}
            cards.filter(pk=card.pk).update(**remaining_words, **name_fields)
    for sense in Sense.objects.filter(resolutions__candidate__in=cards).exclude(decided_at=None).distinct():
        sense.profile = list(filter(is_in_corpus, sense.profile))
        sense.save(update_fields=["profile"])


@transaction.atomic
def save_counts(actor: Actor, term_run: TermRun, occurrence_count: int, cards: Sequence[Candidate]) -> None:
    """Store `occurrence_count` and the sizes of `cards`. An unjudged card of size 0 leaves the queue."""
    actor.require_role(Role.ADMIN)
    lock_project(actor.project)
    Candidate.objects.bulk_update(cards, ["size"])
    TermRun.objects.filter(pk=term_run.pk).update(occurrences=occurrence_count)
    project_decisions(actor.project, term_run.term, update_coverage=True)


@transaction.atomic
def shrink_sample(actor: Actor, sample: Sample, check_ids: Sequence[int], population: int) -> None:
    """Delete the checks `check_ids` with their logged answers, and store the remaining `population`.

    A sample with no remaining check is deleted.
    """
    actor.require_role(Role.ADMIN)
    lock_project(actor.project)
    sample.checks.filter(pk__in=check_ids).delete()
    rows = Sample.objects.filter(pk=sample.pk)
    if check_count := sample.checks.count():
        population = max(check_count, min(population, sample.population))
        term_run = TermRun.objects.filter(candidates=sample.candidate_id or 0).first()
        rows.update(population=population, occurrences=term_run.occurrences if term_run else population)
    else:
        rows.delete()
    if check_ids:
        project_decisions(actor.project, sample.term, update_coverage=True)


@transaction.atomic
def mark_corpus_deleted(actor: Actor, corpus: Corpus) -> None:
    """Soft-delete `corpus`: runs still refer to its row, and its name can be reused."""
    actor.require_role(Role.ADMIN)
    lock_project(actor.project)
    corpus.deleted_at = timezone.now()
    corpus.save(update_fields=["deleted_at"])
