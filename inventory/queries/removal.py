"""What the deletion of a run, a term or a project affects."""

from django.db.models import Count, Exists, OuterRef, QuerySet, Sum

from inventory.actor import Actor
from inventory.models import Context, Decision, Run, Sample, Term, TermRun
from inventory.queries.review import list_visible_verdicts
from inventory.queries.runs import list_project_runs
from inventory.queries.senses import list_active_senses


def list_referenced_term_runs(run: Run) -> QuerySet[TermRun]:
    """Return the term runs of `run` that a decision or a sample refers to."""
    term_decisions = Decision.objects.filter(term=OuterRef("term"))
    return run.term_runs.filter(
        Exists(term_decisions.filter(card__term_run=OuterRef("pk")))
        | Exists(term_decisions.filter(edit__term_run=OuterRef("pk")))
        | Exists(Sample.objects.filter(candidate__term_run=OuterRef("pk")))
    )


def list_single_term_runs(actor: Actor, term: Term) -> QuerySet[Run]:
    """Return the runs whose only term is `term`."""
    other_terms = TermRun.objects.filter(run=OuterRef("pk")).exclude(term=term)
    return list_project_runs(actor).filter(~Exists(other_terms), term_runs__term=term)


def count_term_contents(actor: Actor, term: Term | None = None) -> dict[str, int]:
    """Count what `term` holds, or all terms of the project. Other users' blind verdicts are not counted."""
    terms = [term] if term else actor.project.terms.all()
    return {
        "senses": list_active_senses(actor).filter(term__in=terms).count(),
        "contexts": Context.objects.filter(sense__term__in=terms).count(),
        "verdicts": list_visible_verdicts(actor).filter(candidate__term_run__term__in=terms).count(),
        **TermRun.objects.filter(term__in=terms).aggregate(
            runs=Count("run", distinct=True), card_count=Sum("cards", default=0)
        ),
    }
