"""Replaying the decision logs that a migration has written. It needs the data directory and the current models."""

import sys
from collections import defaultdict

import numpy as np
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q

from curator.contexts.occurrence_labels import OccurrenceLabels
from curator.contexts.sense_occurrences import ProjectDecisions, resolve_occurrences
from inventory.actions.activity import record_activity
from inventory.actions.projection import project_decisions, update_card_counts
from inventory.actor import Actor
from inventory.models import Decision, PendingReplay, Project, Term, TermRun
from sensewright.errors import UserError


@transaction.atomic
def replay_project(project: Project) -> None:
    """Derive the review state of `project`, and delete its `PendingReplay` in the same transaction."""
    actor, conflict_count = Actor.for_operator(project), 0
    terms = project.terms.annotate(run_count=Count("term_runs"))
    for term in terms.filter(Q(run_count__gt=1) | Exists(Decision.objects.filter(term=OuterRef("pk")))):
        try:
            with transaction.atomic():
                term_conflict_count = _count_conflicts(actor, term) if term.run_count > 1 else 0
                project_decisions(project, term, update_coverage=True)
            conflict_count += term_conflict_count
        except (OSError, UserError) as error:  # a lost file must not keep the site from starting
            print(f"The cards of '{term.name}' in '{project.name}' were not updated: {error}", file=sys.stderr)
    update_card_counts(TermRun.objects.filter(run__project=project))
    if conflict_count:
        occurrences = "1 occurrence" if conflict_count == 1 else f"{conflict_count:,} occurrences"
        subject = f"the project: {occurrences} had more than one sense, and the latest decision now applies"
        record_activity(actor, "upgraded", subject)
    PendingReplay.objects.filter(project=project).delete()


def _count_conflicts(actor: Actor, term: Term) -> int:
    """Count the occurrences of `term` to which accepted cards give several active senses, and no label decides."""
    decisions = ProjectDecisions(actor, term)
    occurrences = resolve_occurrences(decisions, term.pk)
    keys_by_corpus: dict[int, dict[int, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))  # then by sense
    for entry in occurrences.accepted_cards:
        if sense_id := decisions.canonical_ids.get(entry.sense):
            keys = entry.concordance.get_keys(entry.concordance.select_members(entry.card))
            keys_by_corpus[entry.card.term_run.run.corpus_id][sense_id].append(keys)
    conflict_count = 0
    for corpus_id, keys_by_sense in keys_by_corpus.items():
        labels = occurrences.labels.get(corpus_id, OccurrenceLabels())
        unlabelled_keys = [
            np.setdiff1d(np.concatenate(keys), np.array([*labels.senses, *labels.excluded[sense_id]], np.int64))
            for sense_id, keys in keys_by_sense.items()
        ]
        conflict_count += int((np.unique(np.concatenate(unlabelled_keys), return_counts=True)[1] > 1).sum())
    return conflict_count
