from collections.abc import Sequence

from django.db import transaction

from inventory.actions.projects import lock_project
from inventory.actor import Actor
from inventory.models import Role, Term
from inventory.names import clean_name
from inventory.queries.terms import find_terms_by_name
from sensewright import terms
from sensewright.formats.limits import MAX_TERM_LENGTH


@transaction.atomic
def save_terms(actor: Actor, rules: Sequence[terms.Term]) -> list[Term]:
    """Create or update the term of each of `rules`, and return the terms in the same order."""
    actor.require_role(Role.ADMIN)
    lock_project(actor.project)
    ordered_terms, new_terms, changed_terms = build_terms(actor, rules)
    Term.objects.bulk_create(new_terms)
    Term.objects.bulk_update(changed_terms, ["spellings", "match_case"], batch_size=200)
    return ordered_terms


def build_terms(actor: Actor, rules: Sequence[terms.Term]) -> tuple[list[Term], list[Term], list[Term]]:
    """Return the term of each of `rules`, then the new and the changed ones among them. Saves nothing."""
    terms_by_name = find_terms_by_name(actor, [rule.name for rule in rules])
    new_terms, changed_terms = [], []
    for rule in rules:
        term = terms_by_name.get(rule.name)
        if term is None:
            name = clean_name(rule.name, "A term", MAX_TERM_LENGTH)
            term = terms_by_name[rule.name] = Term(
                project=actor.project, name=name, key=terms.normalize_term_name(name)
            )
            new_terms.append(term)
        elif term.pk and term.rule != rule:
            changed_terms.append(term)
        term.spellings, term.match_case = list(rule.spellings), rule.match_case
    return [terms_by_name[rule.name] for rule in rules], new_terms, changed_terms
