"""A zip in the MSH WSD layout. `senses.csv` adds the sense names, for which ARFF has no field."""

import html
import re
import zipfile
from collections import Counter
from dataclasses import replace
from typing import IO

from sensewright.formats.concept_groups import assign_sense_ids
from sensewright.formats.readers.msh_wsd import FILE_SUFFIX
from sensewright.formats.text import format_counts
from sensewright.formats.writers import csv_table
from sensewright.records import Inventory, LabelledContext, SenseEntry, TermEntry

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})
_PMID = re.compile(r"[1-9]\d{0,8}", re.ASCII)


def write_inventory(inventory: Inventory, file: IO[bytes]) -> list[str]:
    inventory_with_ids = assign_sense_ids(inventory)
    entries = [entry for entry in map(_select_labelled_senses, inventory_with_ids.terms) if entry.senses]
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for entry in entries:
            archive.writestr(f"MSHCorpus/{_escape_file_name(entry.term.name)}{FILE_SUFFIX}.arff", _format_arff(entry))
        index_lines = ("\t".join((entry.term.name, *_list_labels(entry.senses))) + "\n" for entry in entries)
        archive.writestr("MSHCorpus/benchmark_mesh.txt", "".join(index_lines))
        with archive.open("MSHCorpus/senses.csv", "w") as table_file:
            csv_table.write_inventory(inventory_with_ids, table_file)
    senses = [sense for entry in inventory_with_ids.terms for sense in entry.senses]
    contexts = [context for sense in senses for context in sense.contexts]
    labels = (label for entry in entries for label in _list_labels(entry.senses))
    return format_counts(
        {
            "Senses with no contexts, which are only in senses.csv": sum(not sense.contexts for sense in senses),
            "Senses written under their sense id, for want of a concept id": sum(label[0] == "S" for label in labels),
            "Contexts whose document id is not a number, given the PMID 0": sum(
                not _PMID.fullmatch(context.document) for context in contexts
            ),
            "Contexts labelled by a method and not by a person": sum(
                context.origin == "assigned" for context in contexts
            ),
        }
    )


def _escape_file_name(term: str) -> str:
    """Percent-encode the characters that file systems forbid or hide: s/p becomes s%2Fp."""
    return re.sub(r'^[.~]|[\x00-\x1f%/\\:*?"<>|]', lambda match: f"%{ord(match[0]):02X}", term)


def _select_labelled_senses(entry: TermEntry) -> TermEntry:
    """Return `entry` with only the senses that have contexts, clearing invalid or repeated concept ids."""
    concept_counts = Counter(sense.concept for sense in entry.senses)
    senses = (
        sense
        if re.fullmatch(r"[A-Z]\d+", sense.concept) and concept_counts[sense.concept] == 1
        else replace(sense, concept="")
        for sense in entry.senses
        if sense.contexts
    )
    return replace(entry, senses=tuple(senses))


def _list_labels(senses: tuple[SenseEntry, ...]) -> list[str]:
    return [sense.concept or sense.id for sense in senses]


def _format_arff(entry: TermEntry) -> str:
    classes = [f"M{number}" for number in range(1, len(entry.senses) + 1)]
    rows = [(context, name) for sense, name in zip(entry.senses, classes, strict=True) for context in sense.contexts]
    # Imported contexts keep their order, so that cross-validation folds are reproducible.
    rows.sort(key=lambda row: (row[0].origin != "imported", row[0].row))
    return (
        f"@RELATION {'_'.join(_list_labels(entry.senses))}\n\n"
        "@ATTRIBUTE PMID integer\n@ATTRIBUTE citation string\n"
        f"@ATTRIBUTE class {{{', '.join(classes)}}}\n\n@DATA\n"
    ) + "".join(f"{_format_row(context)},{name}\n" for context, name in rows)


def _format_row(context: LabelledContext) -> str:
    parts = (context.text[: context.start], context.text[context.start : context.end], context.text[context.end :])
    left, word, right = (html.escape(part, quote=False).translate(_ESCAPES) for part in parts)
    return f'{context.document if _PMID.fullmatch(context.document) else 0},"{left}<e>{word}</e>{right}"'
