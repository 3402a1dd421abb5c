"""Enlarges a project by copying one term with its senses and cards. Django must be set up first."""

from copy import copy

from django.db import transaction

from inventory.models import Candidate, Sense, Term, TermRun

CARDS_PER_TERM = 10


@transaction.atomic
def grow_project(template: TermRun, term_count: int) -> None:
    """Copy `template` up to `term_count` terms. Copies have no assignments file, so only lists show them."""
    project, cards, senses = (template.run.project, list(template.candidates.all()), list(template.term.senses.all()))
    names = (f"term {number}" for number in range(project.terms.count(), term_count))
    new_terms = Term.objects.bulk_create(_copy_row(template.term, name=name, key=name) for name in names)
    Sense.objects.bulk_create(_copy_row(sense, term=term) for term in new_terms for sense in senses)
    counts = {"cards": CARDS_PER_TERM, "open_cards": CARDS_PER_TERM}
    term_runs = TermRun.objects.bulk_create(_copy_row(template, term=term, **counts) for term in new_terms)
    Candidate.objects.bulk_create(
        _copy_row(cards[0], term_run=term_run, position=position)
        for term_run in term_runs
        for position in range(CARDS_PER_TERM)
    )


def _copy_row(row, **changes):
    row_copy = copy(row)
    for name, value in {"pk": None, **changes}.items():
        setattr(row_copy, name, value)
    return row_copy
