"""MSH WSD: one ARFF file for each term, whose relation lists the concept ids of classes M1, M2 and so on."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote

from sensewright.formats.source import Source
from sensewright.formats.text import normalize_whitespace
from sensewright.records import Document, LabelledContext, SenseEntry, TermEntry
from sensewright.terms import Term, normalize_term_name

SOURCE = "MSH WSD"
FILE_SUFFIX = "_pmids_tagged"
_ROW = re.compile(r"""(\d+|\?)\s*,\s*(["'])(.*)\2\s*,\s*["']?[Mm](\d{1,6})["']?""", re.DOTALL)
# The data set has stray backslashes in its text, so only what a writer must escape is unescaped.
_ESCAPE = {quote: re.compile(rf"\\([\\nrt%{quote}{other}])") for quote, other in (('"', ""), ("'", '"'))}
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def read_documents(source: Source) -> Iterator[Document]:
    _, rows = _parse_arff(source)
    return (Document(context.document or f"{source.stem}:{context.row}", context.text) for _, context in rows)


def read_entries(source: Source) -> Iterator[TermEntry]:
    labels, rows = _parse_arff(source)
    contexts: list[list[LabelledContext]] = [[] for _ in labels]
    for sense_index, context in rows:
        contexts[sense_index].append(context)
    senses = []
    for label, sense_contexts in zip(labels, contexts, strict=True):
        if re.fullmatch(r"S\d{7}", label):  # Sensewright exports the sense id if there is no concept id
            senses.append(SenseEntry(id=label, contexts=tuple(sense_contexts)))
        else:
            senses.append(SenseEntry(concept=label, sources=(SOURCE,), attested=True, contexts=tuple(sense_contexts)))
    tagged_words = [
        context.text[context.start : context.end] for sense_contexts in contexts for context in sense_contexts
    ]
    yield TermEntry(Term.from_tagged_words(_infer_term_name(source, tagged_words), tagged_words), tuple(senses))


def _infer_term_name(source: Source, tagged_words: list[str]) -> str:
    name, suffix, _ = unquote(source.stem).partition(FILE_SUFFIX)
    if (
        not tagged_words
        or (suffix and name.strip())
        or normalize_term_name(name) in map(normalize_term_name, tagged_words)
    ):
        return normalize_whitespace(name)
    return normalize_whitespace(Counter(tagged_words).most_common(1)[0][0])  # the file was renamed


def _parse_arff(source: Source) -> tuple[list[str], Iterator[tuple[int, LabelledContext]]]:
    decoded = source.iter_lines(source.unicode_encoding, "replace")  # the published files have invalid sequences
    lines = (
        (line_number, text) for line_number, line in enumerate(decoded, 1) if (text := line.strip()) and text[0] != "%"
    )
    labels, attributes, line_number = [], [], 1
    for line_number, line in lines:
        keyword, _, argument = normalize_whitespace(line).partition(" ")
        if keyword.lower() == "@relation":
            labels = argument.strip("\"'").split("_")
        elif keyword.lower() == "@attribute":
            attributes.append(argument)
        elif keyword.lower() == "@data":
            if len(attributes) != 3 or attributes[2].count(",") + 1 != len(labels) or not all(labels):
                raise source.build_error(
                    line_number, "this ARFF file lacks MSH WSD's PMID, citation and class of concept ids"
                )
            return labels, _iter_rows(lines, len(labels), source)
    raise source.build_error(line_number, "the file ends before its @DATA line")


def _iter_rows(
    lines: Iterator[tuple[int, str]], sense_count: int, source: Source
) -> Iterator[tuple[int, LabelledContext]]:
    for row_index, (line_number, line) in enumerate(lines):
        if not (row := _ROW.fullmatch(line)):
            source.report_damaged(line_number, "the row is not a PMID, a quoted text and a class, or is truncated")
            continue
        if "\ufffd" in line:
            source.report.count_assumption("Rows with an undecodable character, read as U+FFFD")
        pmid, quote, text, label = row.groups()
        if "\\" in text:
            text = _ESCAPE[quote].sub(lambda match: _CONTROLS.get(match[1], match[1]), text)
        left, _, remainder = text.partition("<e>")
        word, closing_tag, right = remainder.partition("</e>")
        if not closing_tag or not word.strip():
            source.report_damaged(line_number, "the text has no word tagged with <e> and </e>")
        elif not 1 <= int(label) <= sense_count:
            source.report_damaged(line_number, "the class is not one that the header lists")
        else:
            left, word, right = map(html.unescape, (left, word, right))
            document = "" if pmid in ("0", "?") else pmid
            context = LabelledContext(left + word + right, len(left), len(left + word), document, row=row_index)
            yield int(label) - 1, context
