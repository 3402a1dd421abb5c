"""Times the PubMed XML reader against pubmed_parser, and shows that its memory does not grow with the file.

    pip install pubmed_parser
    python benchmarks/pubmed_xml.py pubmed26n1334.xml.gz --records 30000

The records of the given files are repeated under new PMIDs, up to the size of a baseline file.
"""

import argparse
import gzip
import re
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))


def write_sample(files: list[Path], count: int, path: Path) -> None:
    pattern = re.compile(rb"<PubmedArticle>.*?</PubmedArticle>", re.DOTALL)
    records = [record for file in files for record in pattern.findall(gzip.decompress(file.read_bytes()))]
    with gzip.open(path, "wb", compresslevel=1) as sample:
        sample.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<PubmedArticleSet>\n')
        for pmid, record in enumerate(islice(cycle(records), count), 1):
            sample.write(re.sub(rb"\d+</PMID>", b"%d</PMID>" % pmid, record, count=1) + b"\n")
        sample.write(b"</PubmedArticleSet>\n")


def measure_reader(reader: str, path: Path) -> tuple[int, float, float]:
    """Return the record count, CPU seconds and peak megabytes of `reader` on `path`."""
    if reader == "pubmed_parser":
        from pubmed_parser import parse_medline_xml

        records = parse_medline_xml(str(path))
    else:
        from sensewright.formats.corpus import read_corpus

        records = read_corpus([path])
    start = time.process_time()
    count = sum(1 for _ in records)
    peak_memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return count, time.process_time() - start, peak_memory / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, help="gzipped PubMed XML")
    parser.add_argument("--records", type=int, default=30_000)
    args = parser.parse_args()
    seconds = {}
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "sample.xml.gz")
        for size in (args.records // 10, args.records):
            write_sample(args.files, size, path)
            for reader in ("sensewright", "pubmed_parser"):
                with ProcessPoolExecutor(1, get_context("spawn")) as fresh_process:
                    count, seconds[reader], peak = fresh_process.submit(measure_reader, reader, path).result()
                print(f"{reader:<14}{count:>8,} records{seconds[reader]:>8.2f} CPU s{peak:>7.0f} MB")
    print(f"Sensewright is {seconds['pubmed_parser'] / seconds['sensewright']:.1f} times as fast.")


if __name__ == "__main__":
    main()
