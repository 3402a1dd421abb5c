"""Converts a prepared task to a CASI file: python -m benchmarks.clinical_casi TASK FILE

CASI has no note ids, so two passages of one note could fall on both sides of a split. Only the first
occurrence of each term in a note is therefore written. FILE contains note text.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

from sensewright.formats.corpus import read_corpus
from sensewright.formats.writers import casi
from sensewright.records import Inventory, LabelledContext, SenseEntry, TermEntry
from sensewright.terms import Term

CONTEXT_CHARACTERS = 200  # on each side, which approximates a CASI passage


def write_clinical_casi(task_directory: Path, path: Path) -> Path:
    texts = {note.id: note.text for note in read_corpus([task_directory / "corpus.jsonl"])}
    with (task_directory / "gold.tsv").open(encoding="utf-8", newline="") as gold:
        spans = sorted(csv.DictReader(gold, delimiter="\t"), key=lambda span: -int(span["start"]))
    contexts_by_term: dict[str, dict[str, list[LabelledContext]]] = defaultdict(lambda: defaultdict(list))
    for (term, note), span in sorted({(span["term"], span["doc"]): span for span in spans}.items()):
        start, end = int(span["start"]), int(span["end"])
        passage_start = max(start - CONTEXT_CHARACTERS, 0)
        passage = texts[note][passage_start : end + CONTEXT_CHARACTERS]
        contexts_by_term[term][span["sense"]].append(
            LabelledContext(passage, start - passage_start, end - passage_start)
        )
    entries = (
        TermEntry(
            Term.from_name(term), tuple(SenseEntry(name, contexts=tuple(contexts)) for name, contexts in senses.items())
        )
        for term, senses in contexts_by_term.items()
    )
    with path.open("wb") as file:
        casi.write_inventory(Inventory(tuple(entries)), file)
    return path


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    write_clinical_casi(Path(sys.argv[1]), Path(sys.argv[2]))
