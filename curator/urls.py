"""The modules that define pages. Each has its own `urlpatterns`."""

from django.urls import include, path

SITE_VIEW_MODULES = (
    "curator.web.health",
    "curator.web.api_authentication",
    "curator.accounts.views.passwords",
    "curator.accounts.views.tokens",
    "curator.accounts.views.single_sign_on",
    "curator.projects.views.projects",
)
PROJECT_VIEW_MODULES = (
    "curator.deletion.views",
    "curator.deletion.removal_views",
    "curator.experiments.views",
    "curator.imports.views",
    "curator.jobs.views",
    "curator.labelling.views.labelling",
    "curator.labelling.views.ranking",
    "curator.projects.views.activity",
    "curator.projects.views.members",
    "curator.releases.views.exports",
    "curator.releases.views.releases",
    "curator.reports.views.data_sets",
    "curator.reports.views.enhancement",
    "curator.reports.views.run_comparison",
    "curator.reports.views.sense_shares",
    "curator.review.views.adjudication",
    "curator.review.views.card_edits",
    "curator.review.views.contexts",
    "curator.review.views.review",
    "curator.review.views.samples",
    "curator.review.views.team",
    "curator.runs.views.new_run",
    "curator.runs.views.runs",
    "curator.runs.views.survey",
    "curator.senses.views.concordance",
    "curator.senses.views.inventory",
    "curator.senses.views.sense_editor",
    "curator.senses.views.vocabularies",
)

urlpatterns = [
    *(path("", include(module)) for module in SITE_VIEW_MODULES),
    *(path("p/<int:project_id>/", include(module)) for module in PROJECT_VIEW_MODULES),
]

handler400 = "curator.web.errors.handle_bad_request"
handler403 = "curator.web.errors.handle_forbidden"
handler404 = "curator.web.errors.handle_not_found"
handler500 = "curator.web.errors.handle_server_error"
