from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet

from inventory.actor import Actor
from inventory.models import Term
from inventory.models.senses import IS_NEW_SENSE
from inventory.queries.senses import list_active_senses
from sensewright import terms

_MAX_FILTER_NAMES = 400  # each takes two SQL parameters


def list_project_terms(actor: Actor, search: str = "", *, only_with_new_senses: bool = False) -> QuerySet[Term]:
    """Return the terms whose key, sense names or concept ids match `search`."""
    queryset = actor.project.terms.order_by("key", "pk")
    term_senses = list_active_senses(actor).filter(term=OuterRef("pk"))
    if search:
        matches_sense = Q(name__icontains=search) | Q(suggested_name__icontains=search) | Q(concept__iexact=search)
        matches_sense |= Q(other_concepts__icontains=f'"{search}"')  # a whole item of the JSON list
        queryset = queryset.filter(
            Q(key__contains=terms.normalize_term_name(search)) | Exists(term_senses.filter(matches_sense))
        )
    if only_with_new_senses:
        queryset = queryset.filter(Exists(term_senses.filter(IS_NEW_SENSE)))
    return queryset


def get_case_variants(actor: Actor, names: Sequence[str]) -> list[Term]:
    """Return the project's terms that have the name or the `term_key` of one of `names`, oldest first."""
    listed_names, keys = set(names), {terms.normalize_term_name(name) for name in names}
    stored_terms = actor.project.terms.order_by("pk")
    if len(names) <= _MAX_FILTER_NAMES:
        stored_terms = stored_terms.filter(Q(name__in=listed_names) | Q(key__in=keys))
    return [term for term in stored_terms if term.name in listed_names or term.key in keys]


def find_terms_by_name(actor: Actor, names: Sequence[str]) -> dict[str, Term]:
    """Map each of `names` to its stored term, if any. Case matters only between terms that differ in it."""
    stored_terms = get_case_variants(actor, names)[::-1]
    by_name = {term.name: term for term in stored_terms}
    listed_names = set(names)
    by_key = {term.key: term for term in stored_terms if term.name not in listed_names}
    matches = {name: by_name.get(name) or by_key.pop(terms.normalize_term_name(name), None) for name in names}
    return {name: term for name, term in matches.items() if term}


def apply_project_spellings(actor: Actor, rules: Sequence[terms.Term]) -> list[terms.Term]:
    """Replace each of `rules` by the project's stored rule for that term, if there is one."""
    stored_terms = find_terms_by_name(actor, [rule.name for rule in rules])
    return [stored_terms[rule.name].rule if rule.name in stored_terms else rule for rule in rules]
