from datetime import date, timedelta

import pytest

from sensewright.errors import UserError
from sensewright.formats import limits
from sensewright.formats.inventory import read_inventory
from sensewright.formats.options import ReadReport
from tests.sensewright.formats.samples import build_citation, build_pubmed_xml, load_documents, load_senses, load_texts


@pytest.mark.parametrize("pattern", ["%m/%d/%y", "%d-%b-%y", "%B %d '%y", "%d.%m.%y"])
@pytest.mark.parametrize("age_in_days", [0, 400, 58 * 365, 99 * 365])
def test_two_digit_year_is_in_the_past_and_reported(write_file, pattern, age_in_days):
    expected, report = date.today() - timedelta(age_in_days), ReadReport()
    path = write_file("n.csv", f"text,date\nSeen,{expected:{pattern}}\nSeen again,2020-01-02\nWell,45000\n")
    order = "day-first" if "." in pattern else "month-first"
    assert load_documents(path, report=report, date_order=order)[0].date == expected.isoformat()
    assert report.format_notes() == ["Dates with a two-digit year, read as within the last 100 years: 1."]


@pytest.mark.parametrize(("frequency", "expected"), [("１２", True), ("０．５％", True), ("٣", True), ("０", False)])
def test_frequency_accepts_any_decimal_digits(write_file, frequency, expected):
    inventory = read_inventory([write_file("i.csv", f"term,sense,frequency\nRA,room air,{frequency}\n")])
    assert inventory.terms[0].senses[0].attested is expected


def test_xml_record_limit_is_the_documented_one(write_file):
    abstract = "x" * (limits.MAX_RECORD_BYTES - 1000)
    assert load_texts(write_file("p.xml", build_pubmed_xml(build_citation(1, abstract))))["1"] == f"Title. {abstract}"
    with pytest.raises(UserError, match="line 3: a record is longer than the limit of 20 MB"):
        load_texts(write_file("p.xml", build_pubmed_xml(build_citation(1, abstract + "x" * 1000))))


def test_xml_nesting_limit_is_named(write_file):
    with pytest.raises(UserError, match="nested deeper than the limit of 2,048"):
        load_texts(write_file("p.xml", build_pubmed_xml(build_citation(1, "<i>" * 2100 + "</i>" * 2100))))


@pytest.mark.parametrize(
    "title_rows",
    [
        ["Ward 3 list,updated March 2024", "Kürzel,Bedeutung"],
        ["Exported,2024-03-01", "Owner,Ward 3"],
        ["County Hospital, Department of Cardiology and Vascular Medicine"],
    ],
)
def test_title_rows_shaped_like_data_are_skipped_and_named(write_file, title_rows):
    expected = [("RA", "room air"), ("MS", "mitral stenosis"), ("PT", "patient"), ("CP", "chest pain")]
    path, report = write_file("i.csv", "\n".join([*title_rows, *map(",".join, expected)])), ReadReport()
    assert load_senses(path, report=report) == expected
    assert len(report.skipped) == len(title_rows)
    assert len(load_senses(path, header_row=0)) == len(expected) + len(title_rows)
