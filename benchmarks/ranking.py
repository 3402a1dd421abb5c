"""Measures document ranking quality and speed: python -m benchmarks.ranking BENCH WORK

Quality uses the `clinical` task. Passages from half of a term's notes describe each sense, and the other
half are ranked. Speed uses the abstracts.
"""

import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.homonyms import load_abstracts_index
from benchmarks.tasks import BenchmarkTask
from induction.homonyms.ranking import DocumentSpace
from induction.index import Index

PASSAGE_WIDTH = 400
MIN_NOTE_COUNT = 20


def report_quality(task: BenchmarkTask) -> None:
    index, precisions = task.index, defaultdict(list)
    space = DocumentSpace(index)
    number_by_id = {
        name: position for position, name in enumerate(index.read_column("id", np.arange(index.document_count)))
    }
    for spans in task.gold.values():
        notes: dict[str, dict[int, int]] = defaultdict(dict)
        for (name, start), sense in spans.items():
            notes[sense].setdefault(number_by_id[name], start)
        training_notes = sorted({note for starts_by_note in notes.values() for note in starts_by_note})[::2]
        directions = {}
        for sense, starts_by_note in notes.items():
            if sense_notes := [note for note in training_notes if note in starts_by_note]:
                starts = [starts_by_note[note] for note in sense_notes]
                snippets = index.read_snippets(sense_notes, starts, starts, PASSAGE_WIDTH)
                directions[sense] = space.embed_texts([snippet.left + snippet.right for snippet in snippets])
        test_notes = np.setdiff1d(
            [note for starts_by_note in notes.values() for note in starts_by_note], training_notes
        )
        for sense in (sense for sense in directions if len(notes[sense]) >= MIN_NOTE_COUNT):
            other_directions = [direction for other, direction in directions.items() if other != sense]
            precisions["in any order"].append(np.isin(test_notes, list(notes[sense])).mean())
            for name, negative_directions in (("by cosine", []), ("by lead over the other senses", other_directions)):
                top_notes = space.rank_documents(directions[sense], 10, test_notes, negative_directions)
                precisions[name].append(np.mean([note in notes[sense] for note, _ in top_notes]))
    for name, values in precisions.items():
        print(f"{name}: {np.mean(values):.2f} of the first ten notes have the sense ({len(values)} senses)")


def report_speed(index: Index) -> None:
    start_time = time.process_time()
    arrays = DocumentSpace(index).load_arrays()
    print(f"{index.document_count:,} documents prepared in {time.process_time() - start_time:.1f} CPU s")
    print(f"{sum(array.nbytes for array in arrays.values()) / 1e6:.0f} MB on disk")
    for passage in index.read_texts([1, 1000, 100_000]):
        start_time = time.process_time()
        space = DocumentSpace(Index(index.directory))
        space.rank_documents(space.embed_texts([passage]), 1000)
        print(f"opened and ranked in {time.process_time() - start_time:.2f} CPU s")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    benchmark_directory, work_directory = map(Path, sys.argv[1:])
    report_quality(BenchmarkTask("clinical", benchmark_directory, work_directory))
    report_speed(load_abstracts_index(benchmark_directory, work_directory))
