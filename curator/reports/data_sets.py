"""The sizes of the inventory and of each corpus."""

from statistics import fmean

from curator.web.tables import Table
from inventory.actor import Actor
from inventory.queries.data_sets import TermSize, count_occurrences_by_corpus

Statistics = dict[str, float]


def compute_data_set_statistics(actor: Actor, terms: list[TermSize]) -> list[tuple[str, Statistics]]:
    data_sets = [("Inventory", _compute_inventory_statistics(terms))] if terms else []
    for corpus, occurrences in count_occurrences_by_corpus(actor):
        statistics: Statistics = {"Documents": corpus.documents, "Words": corpus.tokens}
        if occurrences:
            statistics |= {
                "Terms that runs looked for": len(occurrences),
                "Mean occurrences a term": fmean(occurrences),
            }
        data_sets.append((f"Corpus {corpus.name}", statistics))
    return data_sets


def build_data_sets_table(data_sets: list[tuple[str, Statistics]]) -> Table:
    rows = [(name, *statistic) for name, statistics in data_sets for statistic in statistics.items()]
    return Table("data sets", ("data_set", "figure", "value"), rows)


def _compute_inventory_statistics(terms: list[TermSize]) -> Statistics:
    context_counts = [term.contexts for term in terms if term.contexts]
    statistics: Statistics = {
        "Terms": len(terms),
        "Senses": sum(term.senses for term in terms),
        "Labelled contexts": sum(context_counts),
    }
    if context_counts:
        statistics |= {
            "Terms with labelled contexts": len(context_counts),
            "Mean contexts of those terms": fmean(context_counts),
        }
    return statistics
