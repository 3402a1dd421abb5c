from django.db.models import Count, Sum

from inventory.actor import Actor
from inventory.models.senses import IS_NEW_SENSE
from inventory.queries.corpora import list_project_corpora
from inventory.queries.runs import list_project_runs, list_project_term_runs
from inventory.queries.senses import list_active_senses


def compute_project_summary(actor: Actor) -> dict[str, int]:
    """Return the counts of the project's terms, runs, senses, corpora and cards."""
    return {
        "terms": actor.project.terms.count(),
        "runs": list_project_runs(actor).count(),
        **list_active_senses(actor).aggregate(senses=Count("pk"), new_senses=Count("pk", filter=IS_NEW_SENSE)),
        **list_project_corpora(actor).aggregate(corpora=Count("pk"), all_documents=Sum("documents", default=0)),
        **list_project_term_runs(actor).aggregate(
            all_cards=Sum("cards", default=0), waiting=Sum("open_cards", default=0)
        ),
    }
