"""The formats that can be read, and the signatures that detect them.

A format is a module in `readers` and a line in FORMATS. The module has `read_documents(source)` for a
corpus, `read_entries(source)` for an inventory, and `read_concepts(source)` for a vocabulary.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from sensewright.errors import UserError
from sensewright.formats.containers import open_sources
from sensewright.formats.options import ColumnsNeeded, FileReport, ReadOptions, ReadReport, UnsupportedFileError
from sensewright.formats.source import Source
from sensewright.formats.tables.delimited import is_note_table
from sensewright.formats.tables.layouts import is_console_output
from sensewright.formats.tables.patient_columns import check_selected_columns

Purpose = Literal["corpus", "inventory", "vocabulary"]
_READER_FUNCTIONS = {"corpus": "read_documents", "inventory": "read_entries", "vocabulary": "read_concepts"}


@dataclass(frozen=True)
class Format:
    label: str
    module: str  # empty for an unsupported format, which is detected only to name it in the error
    signature: str  # matches at the start of the file
    remedy: str = ""  # appended to the error for an unsupported format


def _build_xml_signature(roots: str) -> str:
    return rf"(?s)\s*(?><\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^\[>]*(\[.*?\]\s*)?>\s*)*+<({roots})(Set)?[\s>/]"


# The first that matches wins.
FORMATS = {
    "workbook": Format("a workbook", "table", r"PK\x03\x04|[^\x00-\x7f]{1,2}\x11[^\x00-\x7f]{1,3}\x1a"),
    "parquet": Format("Parquet", "table", r"PAR1[\x00-\x1f]"),
    "json": Format("Sensewright JSON", "inventory_json", r'(?s)\s*\{.{0,500}?"format"\s*:\s*"sensewright-inventory"'),
    "jsonl": Format("JSON Lines", "json_lines", r'\s*(\[\s*)?\{\s*["}]'),
    "msh-wsd": Format("MSH WSD", "msh_wsd", r"(?i)(?>\s|%.*)*+@relation\s"),
    "pubmed-xml": Format(
        "PubMed XML", "pubmed_xml", _build_xml_signature(r"Pubmed\w*Article|MedlineCitation|BookDocument")
    ),
    "jats": Format("JATS", "jats", _build_xml_signature("article|pmc-articleset|OAI-PMH")),
    "bioc": Format("BioC", "bioc", _build_xml_signature("collection") + r"\s*<source"),
    "mesh-xml": Format("MeSH XML", "mesh_xml", _build_xml_signature("(Descriptor|Supplemental|Qualifier)Record")),
    "xml": Format("XML or HTML of an unknown kind", "", r"(?i)\s*<(\?xml|!DOCTYPE|html)"),
    "medline": Format(
        "MEDLINE text",
        "medline",
        r"(?i)\s*([^\r\n]*+[\r\n]++){0,5}?(PMID- ?\d+|PMC - PMC\d+|OWN - ERIC)\s+[A-Z]{2,4} *- ",
    ),
    "ris": Format("RIS", "ris", r"\s*([^\r\n]*+[\r\n]++){0,10}?(TY  ?|[Tt]y  )- \w"),
    "rrf": Format("UMLS RRF", "umls_rrf", r"\s*C\w{7}\|([^|\n]*\|){5,}\r?(\n|$)"),
    "casi": Format("UMN CASI", "table", r"([^|\n]{1,200}\|){3}\d+\|\d+\|[^|\n]*\|"),
    "bibtex": Format("BibTeX", "", r"(?>\s|%.*)*+@[A-Za-z]+\{[^\s,]*,\s*\w+\s*="),
    "endnote": Format("EndNote's tagged text", "", r"\s*%0 [A-Z].*\s+%\w "),
    "web-of-science": Format("Web of Science's plain text", "", r"\s*FN .*\s+VR 1\.0\s"),
    "brat": Format("brat's annotations", "", r"T\d+\t\S+ \d+ \d+[;\t]"),
    "zstd": Format("compressed with Zstandard", "", r"\([^\x00-\x7f]/[^\x00-\x7f]", "unpack it first"),
    "pdf": Format("a PDF", "", r"%PDF-"),
    "rtf": Format("an RTF document", "", r"\{\\rtf"),
    "unmarked-utf-16": Format(
        "probably UTF-16 text without a byte order mark",
        "",
        r"(?s)(?:(?!\x00\x00).){0,200}?(?:[\t-~]\x00){4}",
        "name its encoding (--encoding utf-16-le or utf-16-be)",
    ),
    "binary": Format("binary data", "", r"(?s).{0,15}\x00|(?>.{0,700}?[\x01-\x07\x0e-\x19]){4}"),
    "text": Format("text", "plain_text", r""),
    "table": Format("a table", "table", r""),
}
_CONSOLE_OUTPUT = Format(
    "the aligned output of a database console such as psql",
    "",
    "",
    r"export it as CSV (in psql: \copy (SELECT ...) TO 'notes.csv' CSV HEADER)",
)
READABLE_FORMATS = [key for key, format in FORMATS.items() if format.module]
_TABLE_SUFFIXES = (".csv", ".tsv", ".psv", ".tab")


def detect_format(source: Source, purpose: Purpose | None = None) -> Format:
    """Return the format that `source.options` names, or else the first that matches the head of `source`."""
    if format_key := source.options.format:
        if format_key not in READABLE_FORMATS:
            raise UserError(f"There is no input format '{format_key}'; choose one of {', '.join(READABLE_FORMATS)}.")
        return FORMATS[format_key]
    detected = next(format for format in FORMATS.values() if re.match(format.signature, source.head_text))
    # Padding and wrapped lines would change a note. Names in an inventory or vocabulary are trimmed anyway.
    if detected is FORMATS["text"] and purpose in ("corpus", None) and is_console_output(source.head_text):
        return _CONSOLE_OUTPUT
    if detected is not FORMATS["text"] or purpose is None:
        return detected
    if source.suffix == ".rrf":
        return FORMATS["rrf"]
    # A damaged first line must not turn a JSON Lines corpus into one text document.
    if source.suffix in (".jsonl", ".ndjson") or re.search(r'(?m)^\{"\w+": ?.*\}\r?$', source.head_text):
        return FORMATS["jsonl"]
    options = source.options
    has_table_hint = options.columns.get("text") or options.separator or source.suffix in _TABLE_SUFFIXES
    return FORMATS["table"] if purpose != "corpus" or has_table_hint or is_note_table(source.head_text) else detected


def read_files(
    paths: Sequence[Path], purpose: Purpose, options: ReadOptions, report: ReadReport
) -> Iterator[tuple[Source, FileReport, Iterator[Any]]]:
    """Yield each file in `paths` with its report and records. The caller counts records in the report."""
    columns_error: ColumnsNeeded | None = None
    for source in open_sources(paths, options, report):
        if not source.head_text.strip() and len(source.head) < 4096:
            if not source.is_member and len(paths) == 1:
                raise source.build_error(None, "the file is empty")
            source.report_skipped(None, "the file is empty")
            continue
        format = detect_format(source, purpose)
        if source.is_member and source.stem == "benchmark_mesh":
            source.report_skipped(None, "MSH WSD's list of terms repeats its ARFF files")
            continue
        module = import_module(f"sensewright.formats.readers.{format.module}") if format.module else None
        report.files.append(file_report := FileReport(source.name, format.label))
        try:
            if not (reader := getattr(module, _READER_FUNCTIONS[purpose], None)):
                cause = f"this is {format.label}, from which no {purpose} can be read"
                if format.remedy:
                    cause = f"this is {format.label}, so {format.remedy}"
                raise UnsupportedFileError(source.format_message(None, cause))
            records = iter(reader(source))
            first_record = next(records, None)
        except (UnsupportedFileError, ColumnsNeeded) as error:
            if not source.is_member:
                raise
            if isinstance(error, ColumnsNeeded):
                columns_error = columns_error or error
            report.files.pop()
            report.add_skipped(str(error))
            continue
        file_report.format, file_report.columns = source.format_label or format.label, source.columns
        yield source, file_report, records if first_record is None else chain([first_record], records)
    # An unrecognised table is an error only if no other file was read. Otherwise it is an auxiliary table.
    if columns_error and not report.files:
        raise columns_error
    check_selected_columns(report)


def build_no_records_error(paths: Sequence[Path], record_name: str, report: ReadReport) -> UserError:
    names = ", ".join(Path(path).name or str(path) for path in paths[:3]) + (" and others" * (len(paths) > 3))
    reason = f" (skipped {report.skipped[0].removesuffix('.')})" if report.skipped else ""
    return UserError(f"{names}: there is no {record_name} to read{reason}.")
