"""A run's results as two files: senses.jsonl and occurrences.tsv."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from induction.index import Index
from induction.results import TermResult
from induction.storage.atomic_write import write_atomically
from sensewright.formats.tsv import format_tsv_cell

_BATCH_SIZE = 100_000


def write_results(index: Index, results: Iterable[TermResult], output_directory: Path) -> dict[str, list[str]]:
    """Write both files, replacing existing ones only after the last term. Return the term names by status."""
    terms_by_status: dict[str, list[str]] = {"found": [], "too-rare": [], "absent": []}
    output_directory.mkdir(parents=True, exist_ok=True)
    with (
        write_atomically(output_directory / "senses.jsonl") as senses_path,
        write_atomically(output_directory / "occurrences.tsv") as occurrences_path,
        senses_path.open("wb") as senses_file,
        occurrences_path.open("w", encoding="utf-8", newline="") as occurrences_file,
    ):
        occurrences_file.write("term\tdoc\tstart\tend\tsense\tp\n")
        for result in results:
            terms_by_status[result.status].append(result.term.name)
            senses_file.write(msgspec.json.Encoder().encode_lines(_iter_sense_records(result)))
            occurrences_file.writelines(_iter_occurrence_lines(index, result))
    return terms_by_status


def _iter_sense_records(result: TermResult) -> Iterator[dict[str, object]]:
    for rank, candidate in enumerate(result.candidates, 1):
        record = {
            "term": result.term.name,
            "sense": str(rank),
            "rank": rank,
            "name": candidate.name,
            "profile": candidate.profile,
            "common": candidate.common,
            "size": candidate.size,
            "share": round(candidate.size / len(result.assignments.p), 6),
            "leftover": candidate.leftover,
        }
        if candidate.name:
            record |= {"name_source": candidate.name_source, "name_support": candidate.name_support}
        if candidate.twin_of is not None:
            record["twin_of"] = str(candidate.twin_of + 1)
        yield record


def _iter_occurrence_lines(index: Index, result: TermResult) -> Iterator[str]:
    assignments, term = result.assignments, format_tsv_cell(result.term.name)
    for batch_start in range(0, len(assignments.p), _BATCH_SIZE):
        batch = slice(batch_start, batch_start + _BATCH_SIZE)
        ids = map(format_tsv_cell, index.read_column("id", assignments.document[batch]))
        columns = (assignments.start, assignments.end, assignments.candidate, assignments.p)
        for document_id, start, end, candidate, p in zip(
            ids, *(column[batch].tolist() for column in columns), strict=True
        ):
            yield f"{term}\t{document_id}\t{start}\t{end}\t{candidate + 1}\t{p:.4f}\n"
