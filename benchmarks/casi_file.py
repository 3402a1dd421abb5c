"""Generates a full-size substitute for UMN CASI: python -m benchmarks.casi_file NOTES DIRECTORY

Each synthetic short form replaces several unrelated words, which are its senses. It writes casi.txt and
notes.jsonl, with the same replacements, to DIRECTORY. Both files contain the text of NOTES.
"""

import json
import random
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from induction.stop_words import STOP_WORDS
from sensewright.formats.corpus import read_corpus

TERM_COUNT = 75
LINES_PER_TERM = 500
_WORD_PATTERN = re.compile(r"\b[a-z]{5,}\b")
_CONTEXT_CHARACTERS = 200


def write_casi_file(notes: Path, output_directory: Path) -> tuple[Path, Path]:
    rng = random.Random(0)
    texts = [" ".join(note.text.replace("|", " ").split()) for note in read_corpus([notes])]
    short_forms = _assign_short_forms(Counter(word for text in texts for word in _WORD_PATTERN.findall(text)), rng)

    lines = defaultdict(list)
    output_directory.mkdir(parents=True, exist_ok=True)
    with (output_directory / "notes.jsonl").open("w", encoding="utf-8") as corpus:
        for number, original in enumerate(texts):
            text = _WORD_PATTERN.sub(lambda word: short_forms.get(word[0], word[0]), original)
            print(json.dumps({"id": str(number), "text": text}), file=corpus)
            offset_shift = 0
            for word in _WORD_PATTERN.finditer(original):
                if short_form := short_forms.get(word[0]):
                    lines[short_form].append(_format_line(short_form, word[0], text, word.start() + offset_shift))
                    offset_shift += len(short_form) - len(word[0])
    sampled_lines = [line for short_form in sorted(lines) for line in rng.sample(lines[short_form], LINES_PER_TERM)]
    (output_directory / "casi.txt").write_text("".join(sampled_lines), encoding="cp1252", errors="replace")
    return output_directory / "casi.txt", output_directory / "notes.jsonl"


def _assign_short_forms(counts: Counter[str], rng: random.Random) -> dict[str, str]:
    """Map one frequent word and 1 to 7 rare words to each short form, because clinical senses are skewed."""
    words = sorted(counts.keys() - STOP_WORDS)
    frequent_words = rng.sample(
        [word for word in words if LINES_PER_TERM <= counts[word] < 3 * LINES_PER_TERM], TERM_COUNT
    )
    rare_words = [word for word in words if 30 <= counts[word] < LINES_PER_TERM]
    rng.shuffle(rare_words)
    return {
        word: f"ZQ{number:02}"
        for number, frequent_word in enumerate(frequent_words)
        for word in (frequent_word, *(rare_words.pop() for _ in range(rng.randint(1, 7))))
    }


def _format_line(short_form: str, sense: str, text: str, start: int) -> str:
    left = text[max(0, start - _CONTEXT_CHARACTERS) : start].lstrip()
    passage = left + text[start : start + _CONTEXT_CHARACTERS]
    return f"{short_form}|{sense}|{short_form}|{len(left)}|{len(left) + len(short_form) - 1}||{passage}\n"


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    write_casi_file(Path(sys.argv[1]), Path(sys.argv[2]))
