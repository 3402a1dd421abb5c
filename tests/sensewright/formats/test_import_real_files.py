import pytest

from sensewright.formats.inventory import read_inventory
from sensewright.formats.vocabulary import read_vocabulary
from tests.sensewright.formats.samples import load_documents, load_senses
from tests.support.shared_data import DATA_DIRECTORY, needs_shared_data

pytestmark = needs_shared_data


def test_msh_wsd_is_complete_and_each_term_matches_its_tagged_words():
    terms = read_inventory([DATA_DIRECTORY / "msh-wsd.tar.xz"]).terms
    contexts = [(entry.term, context) for entry in terms for sense in entry.senses for context in sense.contexts]
    assert (len(terms), sum(len(entry.senses) for entry in terms), len(contexts)) == (203, 423, 37_888)
    match_count = sum(
        bool(term.pattern.fullmatch(context.text[context.start : context.end])) for term, context in contexts
    )
    assert match_count > 0.99 * len(contexts)


def test_umn_inventory_ii_is_complete():
    terms = read_inventory([DATA_DIRECTORY / "inventories/ClinicalSenseInventoryII_RefinedMasterFile.txt"]).terms
    attested = [sense.attested for entry in terms for sense in entry.senses]
    assert (len(terms), len(attested), sum(attested)) == (440, 13_386, 751)


def test_vanderbilt_import_is_idempotent():
    path = DATA_DIRECTORY / "inventories/vanderbilt_clinic_notes.txt"
    assert len(load_senses(path)) == 1476
    assert read_inventory([path, path]) == read_inventory([path])


@pytest.mark.parametrize(
    ("name", "count"), [("clinical/notes.jsonl.xz", 12_716), ("formats", 63), ("inventories/casi_fsh_rows.csv", 190)]
)
def test_corpora_are_complete(name, count):
    assert len(load_documents(DATA_DIRECTORY / name)) == count


def test_mesh_table_is_complete():
    assert sum(1 for _ in read_vocabulary([DATA_DIRECTORY / "vocabularies/mesh_names.tsv.xz"])) == 29_351
