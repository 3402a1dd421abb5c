"""Reads a list with one term per line."""

from pathlib import Path

from sensewright.errors import UserError
from sensewright.formats import limits
from sensewright.formats.catalogue import FORMATS, detect_format
from sensewright.formats.containers import open_sources
from sensewright.formats.options import DEFAULT_READ_OPTIONS, ReadReport
from sensewright.formats.text import normalize_whitespace
from sensewright.terms import Term


def read_terms(path: Path) -> list[Term]:
    lines: list[str] = []
    for source in open_sources([path], DEFAULT_READ_OPTIONS, ReadReport()):
        if (format := detect_format(source)) is not FORMATS["text"]:
            raise source.build_error(None, f"this is {format.label}, and not a list with one term a line")
        for line in source.iter_lines():
            lines.append(line.rstrip("\r\n"))
            if len(lines) > 2 * limits.MAX_LIST_TERMS:
                raise _build_count_error(source.name)
    return parse_terms("\n".join(lines), Path(path).name)


def parse_terms(text: str, name: str = "The list of terms") -> list[Term]:
    """Return the distinct terms in `text`, ignoring blank lines. `name` identifies the list in errors."""
    terms: dict[str, Term] = {}
    for line_number, line in enumerate(text.splitlines(), 1):
        if len(term_name := normalize_whitespace(line.replace("\ufeff", ""))) > limits.MAX_TERM_LENGTH:
            raise UserError(f"{name}, line {line_number}: a term may have at most {limits.MAX_TERM_LENGTH} characters.")
        if term_name:
            terms.setdefault(term_name, Term.from_name(term_name))
        if len(terms) > limits.MAX_LIST_TERMS:
            raise _build_count_error(name)
    if not terms:
        raise UserError(f"{name}: there is no term in it.")
    return list(terms.values())


def _build_count_error(name: str) -> UserError:
    return UserError(f"{name}: it holds more than the limit of {limits.MAX_LIST_TERMS:,} terms.")
