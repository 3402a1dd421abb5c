"""Each sense's share of a term's occurrences, by year and by corpus."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from curator.contexts.occurrence_labels import NO_SENSE
from curator.reports.charts.sense_shares import Series, build_share_chart, fill_missing_years
from curator.reports.sense_shares import UNDATED, build_shares_table, count_sense_occurrences, group_counts
from curator.web.access import project_view
from curator.web.charts import COLOURS
from curator.web.tables import build_csv_response
from inventory.actor import Actor
from inventory.models import Sense
from inventory.queries.senses import list_active_senses
from inventory.queries.terms import list_project_terms


@project_view()
def show_sense_shares(request: HttpRequest, actor: Actor, term_id: int) -> HttpResponse:
    term = get_object_or_404(list_project_terms(actor), pk=term_id)
    occurrence_counts, senses_by_id = (
        count_sense_occurrences(actor, term),
        list_active_senses(actor).filter(term=term).in_bulk(),
    )
    if "csv" in request.GET:
        return build_csv_response(actor, build_shares_table(term, occurrence_counts, senses_by_id))
    context: dict[str, object] = {"term": term}
    for overall in group_counts(occurrence_counts, lambda _: "all"):
        rows = [
            (sense, overall.count_occurrences([sense_id], True), overall.count_occurrences([sense_id], False))
            for sense_id, sense in senses_by_id.items()
        ]
        rows = sorted((row for row in rows if any(row[1:])), key=lambda row: -row[1] - row[2])
        series, by_corpus = (
            _build_series([row[0] for row in rows]),
            group_counts(occurrence_counts, lambda entry: entry.corpus),
        )
        corpus_names = [group.name for group in by_corpus]
        selected_corpus = request.GET["corpus"] if request.GET.get("corpus") in corpus_names else ""
        years = group_counts(
            (entry for entry in occurrence_counts if selected_corpus in ("", entry.corpus)), lambda entry: entry.year
        )
        is_dated = any(group.name != UNDATED for group in years)
        context |= {
            "overall": overall,
            "unassigned_count": overall.count_occurrences([NO_SENSE], False),
            "rows": [(*row, sum(row[1:]) / overall.total) for row in rows],
            "corpora": corpus_names,
            "selected_corpus": selected_corpus,
            "year_chart": is_dated and build_share_chart("By year", fill_missing_years(years), series),
            "corpus_chart": build_share_chart("By corpus", by_corpus, series),
        }
    return render(request, "reports/sense_shares.html", context)


def _build_series(ranked_senses: list[Sense]) -> Series:
    series = [(sense.label or sense.public_id, [sense.pk]) for sense in ranked_senses]
    last_index = len(COLOURS) - 1
    if len(series) > len(COLOURS):
        series[last_index:] = [
            (f"{len(series) - last_index} other senses", [sense.pk for sense in ranked_senses[last_index:]])
        ]
    return series


urlpatterns = [path("terms/<int:term_id>/shares/", show_sense_shares, name="sense-shares")]
