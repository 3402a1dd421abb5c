from django.db import transaction
from django.db.models import Exists, OuterRef

from inventory.actions.projection import project_decisions
from inventory.actions.projects import lock_project
from inventory.actions.reviewer_assignments import filter_with_pending_verdicts
from inventory.actor import Actor
from inventory.models import Project, Role, TermRun, Verdict
from inventory.names import clean_name
from sensewright.errors import UserError

MAX_REVIEWERS = 9  # an adjudicator selects a verdict with a single digit key
MAX_GUIDELINES_LENGTH = 20_000


@transaction.atomic
def update_settings(
    actor: Actor,
    *,
    name: str | None = None,
    reviewers: int | None = None,
    hide_suggestions: bool | None = None,
    guidelines: str | None = None,
) -> None:
    """Update the project settings that are not None."""
    actor.require_role(Role.ADMIN)
    project = actor.project
    lock_project(project)
    changes: dict[str, object] = {}
    if name is not None:
        changes["name"] = name = clean_name(name, "A project", 100)
        if Project.objects.filter(name=name).exclude(pk=project.pk).exists():
            raise UserError(f"There is already a project named '{name}'.")
    if guidelines is not None:
        changes["guidelines"] = guidelines = guidelines.replace("\0", " ").strip()
        if len(guidelines) > MAX_GUIDELINES_LENGTH:
            raise UserError(f"Guidelines can have at most {MAX_GUIDELINES_LENGTH:,} characters.")
    if hide_suggestions is not None:
        changes["hide_suggestions"] = hide_suggestions
    if reviewers is not None and reviewers != project.reviewers:
        changes["reviewers"] = reviewers
        _set_reviewer_count(project, reviewers)
    Project.objects.filter(pk=project.pk).update(**changes)
    project.refresh_from_db()


def _set_reviewer_count(project: Project, reviewer_count: int) -> None:
    """Apply `reviewer_count` to terms without verdicts, and to other open terms only if it is lower."""
    if not 1 <= reviewer_count <= MAX_REVIEWERS:
        raise UserError(f"A term can have from 1 to {MAX_REVIEWERS} reviewers.")
    term_runs = TermRun.objects.filter(run__project=project)
    is_started = Exists(Verdict.objects.filter(candidate__term_run=OuterRef("pk")))
    term_runs.filter(~is_started).update(reviewers=reviewer_count)
    reduced_term_runs = term_runs.filter(open_cards__gt=0, reviewers__gt=reviewer_count)
    pending_term_runs = list(filter_with_pending_verdicts(reduced_term_runs))
    reduced_term_runs.update(reviewers=reviewer_count)
    for term_run in pending_term_runs:
        project_decisions(project, term_run.term)
