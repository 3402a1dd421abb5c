import random
import re
from collections import Counter

import numpy as np
import pytest

from induction.index import Punctuation, build_index, count_spellings, find_occurrences, fold_case
from induction.index.windows import get_window_words
from sensewright.records import Document
from sensewright.terms import Term

TEXT_FRAGMENTS = [
    *("ALL", "all", "All", "s/p", "S/P", "yellow", "fever", "p.o.", "IL-2", "CD4+", "%", "a", "2", "ALLs"),
    *("µg", "μg", "İ", "ı", "i", "straße", "STRASSE", "β", "Β", "é", "e\u0301", "日本", "𝒜", "😀", "²"),
    *(" ", " ", " ", " ", " ", "  ", "\n", "\u00a0", "-", "_", "/", ".", "(", ")", "–", "\x00"),
]
NAMES = ["ALL", "all", "s/p", "S/P", "yellow fever", "p.o.", "IL-2", "CD4+", "%", "a a", "(a)", "µg", "i", "β"]
TERMS = [
    *map(Term.from_name, [*NAMES, "straße", "日本", "e", "absent", "absent phrase"]),
    Term("ALL", ("ALL", "ALLs"), True),
    Term("po", ("p.o.", "a", "a fever"), False),
]


def build_text_index(directory, *texts):
    return build_index((Document(str(number), text) for number, text in enumerate(texts)), directory)


@pytest.fixture(params=range(3))
def texts(request):
    rng = random.Random(request.param)
    separators = ("", " ", " ")
    return [
        "".join(fragment + rng.choice(separators) for fragment in rng.choices(TEXT_FRAGMENTS, k=rng.randrange(60)))
        for _ in range(80)
    ]


def test_find_occurrences_agrees_with_the_term_pattern(tmp_path, texts):
    index = build_text_index(tmp_path, *texts)
    for term in TERMS:
        occurrences = find_occurrences(index, term)
        expected = [(n, *match.span()) for n, text in enumerate(texts) for match in term.pattern.finditer(text)]
        assert list(zip(occurrences.document, occurrences.start, occurrences.end, strict=True)) == expected
        for (number, start, end), first, stop in zip(expected, occurrences.first, occurrences.stop, strict=True):
            expected_forms = re.findall(r"[^\W_]+", texts[number][start:end])
            assert index.forms.take(index.get_forms_at(np.arange(first, stop))) == expected_forms


def test_tokens_and_counts_agree_with_a_regex_tokeniser(tmp_path, texts):
    index = build_text_index(tmp_path, *texts)
    matches = [list(re.finditer(r"[^\W_]+", text)) for text in texts]
    folded = [[fold_case(match[0]) for match in items] for items in matches]
    order = np.random.default_rng(0).permutation(len(texts))
    words, bounds = index.get_document_words(order)
    assert [index.words.take(items) for items in np.split(words, bounds[1:-1])] == [folded[n] for n in order]
    assert index.get_offsets_at(np.arange(index.token_count)).tolist() == [
        match.start() for text_matches in matches for match in text_matches
    ]

    vocabulary = index.words.take(range(len(index.words)))
    assert index.get_word_ids([*vocabulary, "absent"]).tolist() == [*range(len(vocabulary)), -1]
    assert dict(zip(vocabulary, index.word_counts, strict=True)) == Counter(
        token for tokens in folded for token in tokens
    )
    document_counts = Counter(word for items in folded for word in set(items))
    assert dict(zip(vocabulary, index.document_frequency, strict=True)) == document_counts


def test_find_occurrences_handles_word_ids_above_16_bits(tmp_path):
    index = build_text_index(tmp_path, " ".join(f"w{number % 70_000}" for number in range(140_000)))
    for number in (3, 65_539, 69_999):
        assert find_occurrences(index, Term.from_name(f"w{number}")).first.tolist() == [number, number + 70_000]


def test_tokeniser_skips_de_identification_placeholders(tmp_path):
    text = "Dr. [**MD Name (é) 12**] saw _%#NAME#%_ and ___ for MD, s/p [**s/p**] fall"
    index = build_text_index(tmp_path, text)
    assert index.words.take(index.get_document_words([0])[0]) == ["dr", "saw", "and", "for", "md", "s", "p", "fall"]
    assert find_occurrences(index, Term.from_name("MD")).start.tolist() == [text.index("MD,")]
    assert find_occurrences(index, Term.from_name("s/p")).start.tolist() == [text.index("s/p")]


def test_index_stores_punctuation_after_each_token(tmp_path):
    index = build_text_index(tmp_path, "Plan: pump (PCA), s/p fall. Then\nrest = ok", "(next")
    assert index.get_punctuation_at(np.arange(index.token_count)).tolist() == [
        *(
            Punctuation.COLON,
            Punctuation.OPEN,
            Punctuation.CLOSE | Punctuation.COMMA,
            Punctuation.JOINED,
            0,
            Punctuation.SENTENCE,
        ),
        *(Punctuation.LINE, Punctuation.OTHER, Punctuation.LINE, Punctuation.LINE),
    ]


def test_window_excludes_the_term_and_stops_at_document_bounds(tmp_path):
    index = build_text_index(tmp_path, "before", "Severe yellow fever kills many people", "after")
    (window,) = get_window_words(index, find_occurrences(index, Term.from_name("yellow fever")), 2)
    assert window.tolist() == [-1, *index.get_word_ids(["severe", "kills", "many"])]


def test_phrase_search_does_not_cross_documents(tmp_path):
    index = build_text_index(tmp_path, "very yellow", "fever and yellow fever")
    assert index.find_phrase_positions(index.get_word_ids(["yellow", "fever"])).tolist() == [4]


def test_find_phrases_agrees_with_brute_force_without_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("induction.index.shard_files.MAX_MAPPED_BYTES", 0)
    rng = random.Random(0)
    documents = [rng.choices("abcd", k=rng.randrange(30)) for _ in range(60)]
    index = build_text_index(tmp_path, *map(" ".join, documents))
    phrases = [rng.choices("abcdz", k=rng.randrange(5)) for _ in range(40)]
    expected = [
        (number, index.document_bounds[document] + offset)
        for number, phrase in enumerate(phrases)
        for document, words in enumerate(documents)
        for offset in range(len(words))
        if phrase and words[offset : offset + len(phrase)] == phrase
    ]
    assert list(zip(*index.find_phrases([index.get_word_ids(items) for items in phrases]), strict=True)) == expected


def test_read_snippets_returns_context_on_both_sides(tmp_path):
    index = build_text_index(tmp_path, "none", "😀 é then PCA pump on")
    occurrences = find_occurrences(index, Term.from_name("PCA"))
    (snippet,) = index.read_snippets(occurrences.document, occurrences.start, occurrences.end, width=7)
    assert (snippet.document_id, snippet.left, snippet.hit, snippet.right) == ("1", "é then ", "PCA", " pump o")


def test_count_spellings_lists_variants_by_frequency(tmp_path):
    index = build_text_index(
        tmp_path, "PO PO po p.o. daily, P.O. and n.p.o. POs POS p o", "IL-2 IL2 il-2 s/p sp bodies"
    )
    assert count_spellings(index, "PO") == [("PO", 2), ("P.O.", 1), ("POs", 1), ("p.o.", 1), ("po", 1)]
    assert dict(count_spellings(index, "IL-2")) == {"IL-2": 1, "IL2": 1, "il-2": 1}
    assert count_spellings(index, "s/p") == [("s/p", 1)]
    assert count_spellings(index, "body") == [("bodies", 1)]
    assert count_spellings(index, "absent") == []


def test_patient_frequency_counts_patients_across_shards(tmp_path):
    rng = random.Random(0)
    patients = ["", "ann", "bo", "cy", "di", "ed", "flo"]
    documents = [
        Document(str(n), " ".join(f"w{rng.randrange(150)}" for _ in range(12)), rng.choice(patients)) for n in range(60)
    ]
    index = build_index(documents, tmp_path)
    for word in range(len(index.words)):
        word_patients = {
            document.patient or document.id for document in documents if index.words[word] in document.text.split()
        }
        assert index.patient_frequency[word] == min(len(word_patients), 5)
    assert len(set(index.patient_keys)) == len({document.patient or document.id for document in documents})


@pytest.mark.parametrize("texts", [(), ("",), ("...", "?")])
def test_corpus_without_tokens_has_no_occurrences(tmp_path, texts):
    index = build_text_index(tmp_path, *texts)
    assert (index.document_count, index.token_count) == (len(texts), 0)
    assert len(find_occurrences(index, Term.from_name("a b"))) == len(find_occurrences(index, Term.from_name("a"))) == 0
