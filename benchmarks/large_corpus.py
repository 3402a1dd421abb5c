"""Expands a JSON Lines corpus to a multiple of its size.

    python -m benchmarks.large_corpus CORPUS.jsonl LARGE.jsonl --times 10

Exact copies would make caches and sampling look too effective. Each copy of a document therefore has
shuffled sentences, one sentence from another document, 10% fewer words, and some synthetic words. Those
follow an unbounded Zipf distribution, so that the vocabulary grows as it does in real text.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import msgspec

_WORD_DROP_RATE = 0.1
_WORDS_PER_SYNTHETIC_WORD = 80
_ZIPF_TAIL = 0.1
_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]


def write_large_corpus(corpus: Path, output_path: Path, size_factor: int, seed: int = 0) -> None:
    rng = random.Random(seed)
    with output_path.open("wb") as file:
        file.writelines(_encode_line(record) for record in read_records(corpus))
        for copy_number in range(1, size_factor):
            file.writelines(map(_encode_line, iter_perturbed_records(corpus, copy_number, rng)))


def read_records(corpus: Path) -> Iterator[dict]:
    with corpus.open("rb") as file:
        yield from map(msgspec.json.decode, file)


def iter_perturbed_records(corpus: Path, copy_number: int, rng: random.Random) -> Iterator[dict]:
    previous_sentences: list[str] = []
    for record in read_records(corpus):
        original_sentences = record["text"].removesuffix(".").split(". ")
        sentences = original_sentences + previous_sentences
        rng.shuffle(sentences)
        previous_sentences = [rng.choice(original_sentences)]
        words = ". ".join(sentences).split(" ")
        for _ in range(int(len(words) * _WORD_DROP_RATE)):
            del words[int(rng.random() * len(words))]
        for _ in range(len(words) // _WORDS_PER_SYNTHETIC_WORD):
            words.insert(int(rng.random() * len(words)), _generate_word(rng))
        yield record | {"id": f"{record['id']}-{copy_number}", "text": " ".join(words) + "."}


def _generate_word(rng: random.Random) -> str:
    rank = int(rng.paretovariate(_ZIPF_TAIL)) % len(_SYLLABLES) ** 6
    word = "x"
    while rank:
        rank, syllable = divmod(rank, len(_SYLLABLES))
        word += _SYLLABLES[syllable]
    return word


def _encode_line(record: dict) -> bytes:
    return msgspec.json.encode(record) + b"\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Grow a JSON Lines corpus to several times its size.")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("large", type=Path)
    parser.add_argument("--times", type=int, default=10)
    args = parser.parse_args()
    write_large_corpus(args.corpus, args.large, args.times)
