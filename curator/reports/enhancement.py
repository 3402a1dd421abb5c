"""The enhancement report as a table: the senses that review added to each term."""

from collections.abc import Iterator, Sequence

from curator.web.tables import Table
from inventory.models import Run
from inventory.queries.enhancement import Enhancement

_HEADER = (
    *("term", "existing", "overlapping", "new", "unclear", "overlap", "open_cards"),
    *("existing_senses", "overlapping_senses", "new_senses"),
)


def build_enhancement_table(report: Enhancement, run: Run | None) -> Table:
    return Table(f"enhancement run {run.number}" if run else "enhancement", _HEADER, _iter_rows(report))


def _iter_rows(report: Enhancement) -> Iterator[Sequence[object]]:
    for row in report.terms:
        groups = (row.existing, row.overlapping, row.new)
        names = ("; ".join(sense.label for sense in group) for group in groups)
        yield row.term.name, *map(len, groups), row.unclear, row.overlap, row.open_cards, *names
