import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensewright.merging import merge_entries, merge_term
from sensewright.records import LabelledContext, SenseEntry, TermEntry
from sensewright.terms import Term
from tests.sensewright.formats.samples import seeded_settings


def build_entry(term, *senses):
    return TermEntry(Term.from_name(term), senses)


def test_merge_entries_keeps_sources_and_reports_conflicts():
    first = build_entry("RA", SenseEntry("Right Atrium", "C1", sources=("UMN",)))
    second = build_entry("ra", SenseEntry("room air"), SenseEntry("right-atrium", "C2", sources=("V",), attested=True))
    merged = {"ra": [first]}
    conflicts = merge_entries(merged, [second])
    atrium = SenseEntry("Right Atrium", "C1", ("right-atrium",), sources=("UMN", "V"), attested=True)
    assert merged == {"ra": [build_entry("RA", atrium, SenseEntry("room air"))]}
    assert list(map(str, conflicts)) == [
        "RA, Right Atrium: kept the concept id 'C1', where V has 'C2'.",
        "'RA' and 'ra' differ only in case: kept as one term, which matches RA case-sensitively.",
    ]
    assert merge_term(first, second).positions == (1, 0)


@pytest.mark.parametrize(
    ("existing", "incoming", "is_match"),
    [
        (SenseEntry(concept="C1"), SenseEntry("named", "C1"), True),
        (SenseEntry("renamed", id="S1"), SenseEntry("old name", id="S1"), True),
        (SenseEntry("ours", id="S1", decided_at="2020"), SenseEntry("theirs", id="S1", decided_at="2021"), False),
        (SenseEntry("Crohn's disease"), SenseEntry("crohn disease"), True),
        (SenseEntry("one", variants=("two",)), SenseEntry("Two"), True),
        (SenseEntry("one", variants=("RA",)), SenseEntry("two", variants=("ra",)), False),
        (SenseEntry("one", "C1", ("both",)), SenseEntry("two", "C2", ("both",)), False),
        (SenseEntry("CD4+ cell"), SenseEntry("CD4- cell"), False),
        (SenseEntry(concept="C1"), SenseEntry(concept="C2"), False),
    ],
)
def test_merge_term_matches_senses_by_id_concept_or_name(existing, incoming, is_match):
    assert merge_term(build_entry("RA", existing), build_entry("RA", incoming)).positions == (0 if is_match else 1,)


NAMES = st.sampled_from(["a b", "A-b", "c", "d", "RA"])
SENSES = st.builds(
    SenseEntry,
    name=NAMES,
    concept=st.sampled_from(["", "C1", "C2"]),
    variants=st.lists(NAMES, max_size=2).map(tuple),
    sources=st.sampled_from([("x",), ("y",)]),
    contexts=st.sampled_from([(), (LabelledContext("RA", 0, 2),)]),
)
ENTRIES = st.lists(SENSES, max_size=4).map(lambda senses: build_entry("RA", *senses))


@seeded_settings
@given(ENTRIES, ENTRIES)
def test_merge_term_is_idempotent(first, second):
    assert merge_term(first, first).entry == first
    merged = merge_term(first, second).entry
    assert merge_term(merged, second).entry == merged
