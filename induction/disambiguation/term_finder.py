"""Finding the occurrences of many terms in a batch of texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from induction.index.tokens import fold_case, fold_case_array, split_words, tokenize_texts
from sensewright.terms import Term


class TextBatch:
    """Texts and their tokens. A position is a token's index in the batch."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self.tokens = tokenize_texts(pa.array(texts, pa.string()))
        self._folded_array = fold_case_array(self.tokens.forms)
        # One per form. Converting through numpy is several times faster than `to_pylist`.
        self.folded_forms: list[str] = self._folded_array.to_numpy(zero_copy_only=False).tolist()

    def match_forms(self, folded_words: pa.Array) -> np.ndarray:
        """Return a mask of the forms whose case-folded spelling is in `folded_words`."""
        return pc.is_in(self._folded_array, folded_words).to_numpy(zero_copy_only=False)

    def find_text_indices(self, positions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.tokens.document_bounds, positions, "right") - 1

    def find_token_positions(self, text_indices: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Return the first token that starts at or after each of `offsets`, by binary search in its text."""
        low, high = self.tokens.document_bounds[text_indices], self.tokens.document_bounds[text_indices + 1]
        while (is_active := low < high).any():
            middle = (low + high) // 2
            is_before = is_active & (self.tokens.starts.take(middle, mode="clip") < offsets)
            low, high = np.where(is_before, middle + 1, low), np.where(is_before, high, middle)
        return low


@dataclass(frozen=True)
class TermMatches:
    """Occurrences, sorted by term, text and start. Each array has shape (occurrences,)."""

    term_indices: np.ndarray
    text_indices: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def from_rows(cls, rows: np.ndarray) -> "TermMatches":
        """Sort and deduplicate `rows` of (term index, text index, start, end)."""
        rows = rows[np.lexsort(rows.T[::-1])]
        return cls(*rows[np.diff(rows, axis=0, prepend=-1).any(axis=1)].T)

    def __len__(self) -> int:
        return len(self.term_indices)

    def to_rows(self) -> np.ndarray:
        return np.stack([self.term_indices, self.text_indices, self.starts, self.ends], axis=1)


class TermFinder:
    """Matches each term's pattern outside placeholders, but only at tokens that equal its first word."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self._terms = terms
        self._single_word_terms: dict[str, set[int]] = defaultdict(set)
        # First word -> (term index, second word or "", number of characters before the first word).
        self._multi_token_terms: dict[str, set[tuple[int, str, int]]] = defaultdict(set)
        self._symbol_terms: set[int] = set()
        for term_index, term in enumerate(terms):
            is_single_word = all(spelling.isalnum() for spelling in term.spellings)
            for spelling in term.spellings:
                words = split_words(spelling)
                if is_single_word:
                    self._single_word_terms[fold_case(spelling)].add(term_index)
                elif words:
                    second_word = fold_case("".join(words[1:2]))
                    self._multi_token_terms[fold_case(words[0])].add(
                        (term_index, second_word, spelling.index(words[0]))
                    )
                else:
                    self._symbol_terms.add(term_index)
        self._first_words = pa.array([*self._single_word_terms, *self._multi_token_terms], pa.large_string())

    def find_matches(self, batch: TextBatch) -> TermMatches:
        tokens = batch.tokens
        is_first_word = batch.match_forms(self._first_words)
        forms = np.flatnonzero(is_first_word).tolist()
        positions = np.flatnonzero(is_first_word.take(tokens.form_ids))
        positions = positions[np.argsort(tokens.form_ids[positions], kind="stable")]
        positions_by_form = np.split(positions, np.searchsorted(tokens.form_ids[positions], forms[1:]))
        rows = [np.zeros((0, 4), np.int64)]
        pattern_matches = set(self._match_symbol_terms(batch))
        for form, form_positions in zip(forms, positions_by_form, strict=False):
            spelling = tokens.forms[form].as_py()
            for term_index in self._single_word_terms.get(batch.folded_forms[form], ()):
                if self._terms[term_index].pattern.fullmatch(spelling):
                    starts = tokens.starts[form_positions]
                    columns = [
                        np.full(len(form_positions), term_index),
                        batch.find_text_indices(form_positions),
                        starts,
                        starts + len(spelling),
                    ]
                    rows.append(np.stack(columns, axis=1))
            pattern_matches.update(self._match_multi_token_terms(batch, batch.folded_forms[form], form_positions))
        rows.append(np.array(list(_remove_overlaps(pattern_matches)), np.int64).reshape(-1, 4))
        return TermMatches.from_rows(np.concatenate(rows))

    def _match_multi_token_terms(
        self, batch: TextBatch, word: str, form_positions: np.ndarray
    ) -> Iterator[tuple[int, ...]]:
        for term_index, second_word, prefix_length in self._multi_token_terms.get(word, ()):
            pattern = self._terms[term_index].pattern
            next_forms = batch.tokens.form_ids.take(form_positions + 1, mode="clip").tolist()
            candidates = (
                form_positions[[batch.folded_forms[form] == second_word for form in next_forms]]
                if second_word
                else form_positions
            )
            starts = batch.tokens.starts[candidates] - prefix_length
            for text_index, start in zip(batch.find_text_indices(candidates).tolist(), starts.tolist(), strict=True):
                if match := pattern.match(batch.texts[text_index], start):
                    yield term_index, text_index, *match.span()

    def _match_symbol_terms(self, batch: TextBatch) -> Iterator[tuple[int, ...]]:
        for term_index in self._symbol_terms:
            for text_index, text in enumerate(batch.texts):
                yield from (
                    (term_index, text_index, *match.span()) for match in self._terms[term_index].pattern.finditer(text)
                )


def _remove_overlaps(matches: set[tuple[int, ...]]) -> Iterator[tuple[int, ...]]:
    previous: tuple[int, ...] = ()
    for match in sorted(matches):
        if match[:2] != previous[:2] or match[2] >= previous[3]:
            yield (previous := match)
