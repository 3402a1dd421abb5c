"""Converts dates in any common notation to YYYY, YYYY-MM or YYYY-MM-DD."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import lru_cache
from unicodedata import normalize

from sensewright.formats.options import DateOrderNeeded
from sensewright.formats.source import Source
from sensewright.records import Document

MISSING_VALUES = frozenset({"", "null", "none", "na", "n/a", "nan", "nat", "\\n", "-", "unknown", "#n/a"})
_NO_DATE = re.compile(r"[0\W]+|n\.d\.?")  # MySQL's 0000-00-00, an empty mask such as / /, a citation's n.d.
_YEAR_FIRST = re.compile(r"(\d{4})(?:\.0|[-/.](\d\d?)(?:[-/.](\d\d?)(?:[T ,].*)?)?)?", re.ASCII)
_COMPACT = re.compile(r"([12]\d{3})(\d\d)(?:(\d\d)(?:\.0|[T ]?\d\d:?\d\d.*)?)?", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?:[T ,].*)?", re.ASCII)
_SPREADSHEET_DAY = re.compile(r"(\d{5})([.,]\d+)?", re.ASCII)
# In seconds, or in milliseconds as pandas writes JSON. Twelve digits can also be a date, hour and minute.
_UNIX_TIME = re.compile(r"(?!(?:19|20)\d\d[01]\d{7}$)(?:(-?\d{8,10})\d{3}|(-?\d{9,10}))", re.ASCII)
# A day, a month's name and a year, as Oracle and SAS write them, with any time: 05-JAN-24 10.30.00 AM.
_MONTH_BETWEEN = re.compile(r"(\d\d?)[-/ ]?([A-Za-z]{3})[-/ ]?(\d{4}|\d\d(?!:\d\d(?!:)))(?:[ :].*)?", re.ASCII)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MAX_BUFFERED_CHARACTERS = 200_000_000


def normalize_dates(records: Iterable[tuple[int, Document]], source: Source) -> Iterator[Document]:
    """Yield the documents of `records`, (line, document) pairs, with ISO dates.

    Ambiguous dates such as 01/02/2024 are buffered until a date such as 13/02/2024 determines the order.
    """
    order = source.options.date_order
    buffered: list[tuple[int, Document]] = []
    buffered_characters = 0
    for line, document in records:
        if not document.date and not buffered:
            yield document
            continue
        month_first, day_first = _parse_both_orders(document.date)
        if not order and (month_first is None) != (day_first is None):
            order = "day-first" if month_first is None else "month-first"
        if order or (month_first == day_first and not buffered):
            for record in (*buffered, (line, document)):
                yield from _convert_date(*record, order, source)
            buffered.clear()
        else:
            buffered.append((line, document))
            buffered_characters += len(document.text)
            if buffered_characters > _MAX_BUFFERED_CHARACTERS:
                break
    if buffered:
        cause = "the dates could be day-first or month-first, so choose the date order"
        raise DateOrderNeeded(source.format_message(buffered[0][0], cause))


def _convert_date(line: int, document: Document, order: str, source: Source) -> Iterator[Document]:
    iso_date = _parse_both_orders(document.date)[order == "day-first"]
    if iso_date is None:
        order_hint = f" as {order}" if any(_parse_both_orders(document.date)) else ""
        source.report_damaged(line, f"the date cannot be read{order_hint}")
    else:
        date_text = normalize("NFKC", document.date)
        if iso_date[:4] not in date_text and not _is_serial_date(date_text):
            source.report.count_assumption("Dates with a two-digit year, read as within the last 100 years")
        yield document if iso_date == document.date else replace(document, date=iso_date)


def _is_serial_date(date_text: str) -> bool:
    return bool(_UNIX_TIME.fullmatch(date_text) or _SPREADSHEET_DAY.fullmatch(date_text))


@lru_cache(maxsize=50_000)
def _parse_both_orders(date_text: str) -> tuple[str | None, str | None]:
    """Return `date_text` parsed as month-first and as day-first, with None for an invalid date."""
    date_text = " ".join(normalize("NFKC", date_text).split())
    if date_text.lower() in MISSING_VALUES or _NO_DATE.fullmatch(date_text):
        return "", ""
    if match := _YEAR_LAST.fullmatch(date_text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        day_first = _format_iso_date(_expand_year(year, second, first), second, first)
        month_first = _format_iso_date(_expand_year(year, first, second), first, second)
        # Dots are not used in month-first notation.
        return day_first or month_first if match[2] == "." else month_first, day_first
    iso_date = _parse_unambiguous(date_text)
    return iso_date, iso_date


def _expand_year(year: int, month: int, day: int) -> int:
    """A two-digit `year` becomes the latest year that does not put the date in the future."""
    if year >= 100:
        return year
    latest = date.today() + timedelta(days=1)  # the writer's time zone may be a day ahead
    year += latest.year // 100 * 100
    return year - 100 if (year, month, day) > (latest.year, latest.month, latest.day) else year


def _parse_unambiguous(date_text: str) -> str | None:
    if match := _UNIX_TIME.fullmatch(date_text):
        return (date(1970, 1, 1) + timedelta(seconds=int(match[1] or match[2]))).isoformat()
    if match := _YEAR_FIRST.fullmatch(date_text) or _COMPACT.fullmatch(date_text):
        return _format_iso_date(*(int(part) for part in match.groups() if part))
    if match := _SPREADSHEET_DAY.fullmatch(date_text):
        return (date(1899, 12, 30) + timedelta(int(match[1]))).isoformat()
    if (match := _MONTH_BETWEEN.fullmatch(date_text)) and (month := match[2].lower()) in _MONTHS:
        month_number, day = _MONTHS.index(month) + 1, int(match[1])
        return _format_iso_date(_expand_year(int(match[3]), month_number, day), month_number, day)
    if len(date_text) > 60:
        return None
    if re.match(r"\d{4} [A-Za-z]{3}", date_text):
        return parse_publication_date(date_text)
    from dateutil.parser import parse

    try:
        # A component that changes with the default was absent from `date_text`.
        parsed, reparsed = (
            parse(date_text, default=datetime(2000 + offset, offset, offset), ignoretz=True) for offset in (1, 3)
        )
    except (ValueError, ArithmeticError):
        return None
    if parsed.year != reparsed.year:
        return None
    if str(parsed.year) not in date_text:  # dateutil puts a two-digit year up to 50 years in the future
        parsed = parsed.replace(year=_expand_year(parsed.year % 100, parsed.month, parsed.day))
    return parsed.date().isoformat()[: 4 if parsed.month != reparsed.month else 7 if parsed.day != reparsed.day else 10]


def _format_iso_date(year: int, month: int | None = None, day: int | None = None) -> str | None:
    try:
        full_date = date(year, 1 if month is None else month, 1 if day is None else day).isoformat()
    except ValueError:
        return None
    return full_date[: 4 if month is None else 7 if day is None else 10]


def parse_publication_date(date_text: str) -> str:
    """Return the ISO date in `date_text`, such as `1998 Dec-1999 Jan` or `2000 Spring`, or "" if none."""
    match = re.search(r"(\d{4})(?:[ /-]+([A-Za-z]{3}|\d\d?\b)[a-z]*(?:[ /-]+(\d\d?)\b)?)?", date_text, re.ASCII)
    if not match:
        return ""
    year, month_text, day = int(match[1]), (match[2] or "").lower(), int(match[3] or 0)
    month = int(month_text) if month_text.isdigit() else _MONTHS.index(month_text) + 1 if month_text in _MONTHS else 0
    return _format_iso_date(year, month, day) or _format_iso_date(year, month) or _format_iso_date(year) or ""
