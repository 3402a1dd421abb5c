"""The Python API for induction, which returns the results of a run as plain objects."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from induction.index import Index, build_index
from induction.pipeline.result_files import write_results
from induction.pipeline.runner import induce_terms, prepare_workspace
from induction.settings import RunSettings
from induction.storage.temporary_files import create_temporary_directory
from sensewright.errors import UserError
from sensewright.formats.corpus import read_corpus
from sensewright.formats.options import PatientColumnNeeded, ReadOptions
from sensewright.formats.term_list import parse_terms
from sensewright.output_paths import RESULT_FILE_NAMES, check_output_paths
from sensewright.records import Document, TermEntry

PathInput = str | PathLike[str]
MAX_EXAMPLES = 5


class Occurrence(NamedTuple):
    doc: str
    start: int
    end: int
    p: float


@dataclass(frozen=True)
class Card:
    """A candidate sense, as in senses.jsonl."""

    term: str
    rank: int
    name: str | None
    size: int
    share: float
    leftover: bool
    profile: tuple[str, ...]
    common: tuple[str, ...] = field(repr=False)
    occurrences: tuple[Occurrence, ...] = field(default=(), repr=False)  # by descending `p`
    examples: tuple[str, ...] = field(default=(), repr=False)  # empty from `read_cards`


def induce(
    corpus: PathInput | Iterable[str | Document | PathLike[str]],
    terms: str | Iterable[str],
    *,
    out: PathInput | None = None,
    patient_column: str | Sequence[str] = (),
    **settings: Any,
) -> list[Card]:
    """Induce the senses of `terms` in `corpus`: a path, or an iterable of `Path`s, texts or `Document`s.

    `patient_column` names the patient id column, or several if the files differ. With "", a file has none
    unless a patient id is recognised. `settings` are fields of `RunSettings`. No file is left on disk
    except the results in the directory `out`, if given.
    """
    run_settings = RunSettings(**settings)
    entries = [TermEntry(term) for term in parse_terms(terms if isinstance(terms, str) else "\n".join(terms))]
    with (
        create_temporary_directory() as temporary_directory,
        closing(build_index(_iter_documents(corpus, patient_column, out), temporary_directory / "index")) as index,
    ):
        output_directory = Path(out or temporary_directory)
        with closing(induce_terms(prepare_workspace(index, run_settings), entries)) as results:
            write_results(index, results, output_directory)
        return [replace(card, examples=_read_examples(index, card)) for card in read_cards(output_directory)]


def read_cards(folder: PathInput) -> list[Card]:
    """Read the cards from `folder`, an output directory of `induce`."""
    occurrences_by_card = defaultdict(list)
    try:
        cards = msgspec.json.Decoder(Card).decode_lines((Path(folder) / "senses.jsonl").read_bytes())
        with (Path(folder) / "occurrences.tsv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                occurrence = Occurrence(row["doc"], int(row["start"]), int(row["end"]), float(row["p"]))
                occurrences_by_card[row["term"], int(row["sense"])].append(occurrence)
    except (OSError, msgspec.MsgspecError, csv.Error, KeyError, TypeError, ValueError):
        raise UserError(f"{folder} lacks the senses.jsonl and occurrences.tsv that induce writes.") from None
    return [
        replace(
            card,
            occurrences=tuple(sorted(occurrences_by_card[card.term, card.rank], key=lambda occurrence: -occurrence.p)),
        )
        for card in cards
    ]


def _iter_documents(
    corpus: PathInput | Iterable[Any], patient_column: str | Sequence[str], output_directory: PathInput | None
) -> Iterator[Document]:
    items = iter([Path(corpus)] if isinstance(corpus, str | PathLike) else corpus)
    first_item = next(items, None)
    if first_item is None:
        raise UserError("The corpus is empty.")
    if isinstance(first_item, PathLike):
        paths = [Path(path) for path in (first_item, *items)]
        check_output_paths(
            [Path(output_directory, name) for name in RESULT_FILE_NAMES] if output_directory else [], paths
        )
        column_names = [patient_column] if isinstance(patient_column, str) else list(patient_column)
        options = ReadOptions(
            patient_columns=list(filter(None, column_names)), ask_patient_column="" not in column_names
        )
        try:
            yield from read_corpus(paths, options)
        except PatientColumnNeeded as error:
            raise UserError(f'{error} Pass patient_column="NAME", or "" if there is none.') from None
        return
    for number, item in enumerate(chain([first_item], items)):
        if not isinstance(item, str | Document):
            raise UserError(f"'corpus' item {number} must be a str or Document, got {type(item).__name__}.")
        yield Document(str(number), item) if isinstance(item, str) else item


def _read_examples(index: Index, card: Card) -> tuple[str, ...]:
    selected = list({occurrence.doc: occurrence for occurrence in card.occurrences[: 10 * MAX_EXAMPLES]}.values())[
        :MAX_EXAMPLES
    ]
    numbers = index.find_documents_by_field("id", [occurrence.doc for occurrence in selected])
    numbers_by_id = dict(zip(index.read_column("id", numbers), numbers.tolist(), strict=True))
    snippets = index.read_snippets(
        [numbers_by_id[occurrence.doc] for occurrence in selected],
        [occurrence.start for occurrence in selected],
        [occurrence.end for occurrence in selected],
    )
    return tuple(" ".join(f"{snippet.left}{snippet.hit}{snippet.right}".split()) for snippet in snippets)
