from itertools import permutations

import pytest

from sensewright.formats.inventory import read_inventory
from sensewright.formats.options import ReadReport
from tests.sensewright.formats.samples import export_inventory

ROWS = ["all,acute lymphoblastic leukemia", "ALL,acute lymphoblastic leukemia", "MG,myasthenia gravis", "mg,milligram"]
TEXT = "We gave all doses of 5 mg for MG and ALL."
EXPECTED = {"acute lymphoblastic leukemia": ["ALL"], "myasthenia gravis": ["MG"], "milligram": ["mg"]}


def find_matches(entries):
    return {sense.name: entry.term.pattern.findall(TEXT) for entry in entries for sense in entry.senses}


def test_case_variants_match_their_own_spelling_in_any_order(write_file):
    for rows in permutations(ROWS):
        one_file = [write_file("i.csv", "\n".join(["term,sense", *rows]))]
        separate_files = [write_file(f"{index}.csv", f"term,sense\n{row}\n") for index, row in enumerate(rows)]
        for paths in (one_file, separate_files):
            report = ReadReport()
            assert find_matches(read_inventory(paths, report=report).terms) == EXPECTED
            assert ["differ only in case" in conflict for conflict in report.conflicts] == [True, True]


@pytest.mark.parametrize("export_format", ["json", "csv", "xlsx"])
def test_case_variants_survive_an_export(write_file, tmp_path, export_format):
    inventory = read_inventory([write_file("i.csv", "\n".join(["term,sense", *ROWS]))])
    path, _ = export_inventory(export_format, inventory, tmp_path)
    assert read_inventory([path]).terms == inventory.terms


def test_capitalised_word_is_one_term(write_file):
    (entry,) = read_inventory([write_file("i.csv", "term,sense\nCold,common cold\ncold,low temperature\n")]).terms
    assert (len(entry.senses), entry.term.match_case) == (2, False)


def test_attested_capitals_merge_terms_without_a_common_sense(write_file):
    first = write_file("a.csv", "term,sense\nOB,obstetrics\n")
    second = write_file("b.csv", "term,sense,spellings\nob,occult blood,ob_2|OB_7\n")
    report = ReadReport()
    (entry,) = read_inventory([first, second], report=report).terms
    assert entry.term.pattern.findall("ob OB") == ["OB"]
    assert report.conflicts == [
        "'OB' and 'ob' differ only in case: kept as one term, which matches OB case-sensitively."
    ]
