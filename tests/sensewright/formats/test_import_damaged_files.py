import gzip
import lzma
import os
import random
from contextlib import suppress

import pytest

from sensewright.errors import UserError
from sensewright.formats.corpus import read_corpus
from sensewright.formats.inventory import read_inventory
from sensewright.formats.options import ReadOptions
from sensewright.formats.preview import build_preview
from sensewright.formats.vocabulary import read_vocabulary
from tests.sensewright.formats import samples

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "25"))
FILES = {
    "c.jsonl": samples.JSONL,
    "n.csv": samples.build_csv(samples.NOTES),
    "split.csv": "note_id,line,text,date\n1,1,a,1/2/20\n1,2,b,13/2/20\n",
    "two.csv": "RA,right atrium\nMS,mitral stenosis\nD1,x\n",
    "n.xlsx": samples.build_xlsx(a=samples.NOTES),
    "n.parquet": samples.build_parquet(samples.NOTES),
    "p.xml": samples.build_pubmed_xml(samples.build_citation(1, "a <i>b</i>"), samples.build_citation(2, "c")),
    "a.nxml": samples.JATS,
    "m.nbib": samples.MEDLINE,
    "r.ris": samples.RIS,
    "EGG.arff": samples.ARFF,
    "casi.txt": samples.CASI,
    "desc.xml": samples.MESH,
    "MRCONSO.RRF": samples.MRCONSO,
    "i.json": '{"format": "sensewright-inventory", "version": 1, "terms": [{"term": {"name": "a", '
    '"spellings": ["a"], "match_case": true}, "senses": [{"name": "b", "contexts": '
    '[{"text": "a", "start": 0, "end": 1}]}]}]}',
    "a.zip": samples.build_zip({"c.jsonl": samples.JSONL, "n.txt": "note"}),
    "a.tar": samples.build_tar({"é.jsonl": samples.JSONL})[:3072],
    "c.gz": gzip.compress(samples.JSONL.encode(), mtime=0),
    "c.xz": lzma.compress(samples.JSONL.encode()),
}
INSERTIONS = [b'"', b"\n", b"\r", b",", b"|", b"<", b"&", b"\0", b"\xff", b"9" * 30, "²".encode(), b"\\ud800", b""]


def corrupt_bytes(content, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 1, 1, 1, 10, len(content)])
        content = content[:start] + rng.choice([*INSERTIONS, rng.randbytes(1)]) + content[end:]
    return content


@pytest.mark.parametrize("name", FILES)
def test_readers_raise_only_user_error_on_corrupt_input(write_file, name):
    rng = random.Random(name)
    original = FILES[name].encode() if isinstance(FILES[name], str) else FILES[name]
    for _ in range(ROUNDS):
        paths = [write_file(name, corrupt_bytes(original, rng))]
        options = ReadOptions(skip_damaged=rng.random() < 0.5)
        for read in (read_corpus, read_vocabulary, lambda *arguments: read_inventory(*arguments).terms):
            try:
                list(read(paths, options))
            except UserError as error:
                assert str(error).startswith(name)
                assert not any(fragment in str(error) for fragment in ("\n", "PCA", "Café", "missed"))
        with suppress(UserError):
            build_preview(paths, rng.choice(["corpus", "inventory", "vocabulary"]))
