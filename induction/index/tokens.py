"""The tokeniser. A token is a run of letters and digits, consistent with the pattern of a `Term`."""

import re
import sys
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


class Punctuation:
    """Bit flags for the characters between a token and the next. A plain space sets none."""

    OPEN = 1
    CLOSE = 2
    SENTENCE = 4
    LINE = 8  # a line break, or the document's end
    COLON = 16
    COMMA = 32
    JOINED = 64  # no space, as in s/p, AD-related or 0.5
    OTHER = 128


_PUNCTUATION_PATTERNS = {
    Punctuation.OPEN: r"[(\[]",
    Punctuation.CLOSE: r"[)\]]",
    Punctuation.SENTENCE: r"""[.?!]["')\]’”]*[\s\pZ]""",
    Punctuation.LINE: r"[\n\r\f\v\x{2028}\x{2029}]",
    Punctuation.COLON: r":",
    Punctuation.COMMA: r"[,;]",
    Punctuation.JOINED: r"^[-/.'’‐‑–+&_]+$",
    Punctuation.OTHER: r"[^-/.'’‐‑–+&_()\[\]:,;?!\s\pZ]|[\s\pZ][-/–+&_]|[/–+&_][\s\pZ]",
}
# De-identification placeholders of MIMIC and the UMN notes. The ___ of MIMIC-IV is not a token anyway.
_PLACEHOLDER_PATTERNS = (re.compile(rb"\[\*\*[^\[\]\n]{0,200}?\*\*\]"), re.compile(rb"_%#[^#\n]{0,200}#%_"))
_WORD_PATTERN = re.compile(r"[^\W_]+")
_PACKED_BYTES = 8
_PREFIX_MASKS = np.array([256**count - 1 for count in range(_PACKED_BYTES + 1)], np.uint64)


@dataclass(frozen=True)
class _Segments:
    """Concatenated texts, split so that segment 2i is token i and segment 2i + 1 is the gap after it."""

    raw: bytes
    edges: np.ndarray  # (2 * tokens + 1,) the start byte of each segment
    document_starts: np.ndarray  # (documents + 1,) in bytes

    def take(self, numbers: np.ndarray) -> pa.Array:
        buffers = [None, pa.py_buffer(self.edges), pa.py_buffer(self.raw)]
        return pa.Array.from_buffers(pa.binary(), len(self.edges) - 1, buffers).take(numbers)


@dataclass(frozen=True)
class Tokens:
    forms: pa.Array  # the distinct tokens, case kept
    form_ids: np.ndarray  # (tokens,) index into `forms`
    starts: np.ndarray  # (tokens,) code points from the document's start
    document_bounds: np.ndarray  # (documents + 1,) each document's first token
    _segments: _Segments

    @cached_property
    def punctuation(self) -> np.ndarray:
        """Shape (tokens,)."""
        return self.get_punctuation_after(np.arange(len(self.form_ids)))

    def get_punctuation_after(self, positions: np.ndarray) -> np.ndarray:
        """Return `punctuation[positions]`, without classifying the other tokens."""
        segments, gaps = self._segments, 2 * positions + 1
        begins, ends = segments.edges.take(gaps), segments.edges[1:].take(gaps)
        is_space = np.frombuffer(segments.raw, np.uint8).take(begins) == ord(" ")
        punctuated = np.flatnonzero((ends - begins != 1) | ~is_space)
        # The gap after a document's last token extends into the next document, so it is truncated.
        is_document_start = np.zeros(len(self.form_ids) + 1, bool)
        is_document_start[self.document_bounds] = True
        last_tokens = np.flatnonzero(is_document_start[1:].take(positions))
        stops = segments.document_starts[np.searchsorted(self.document_bounds, positions[last_tokens], "right")]
        tails = [
            segments.raw[start:stop] for start, stop in zip(begins[last_tokens].tolist(), stops.tolist(), strict=True)
        ]
        flags = _classify_gaps(pa.concat_arrays([segments.take(gaps[punctuated]), pa.array(tails, pa.binary())]))
        punctuation = np.zeros(len(positions), np.uint8)
        punctuation[punctuated], punctuation[last_tokens] = np.split(flags, [len(punctuated)])
        return punctuation


def split_words(text: str) -> list[str]:
    """Return the tokens of a short `text`, such as a term or a sense name."""
    return _WORD_PATTERN.findall(text)


def fold_case(text: str) -> str:
    """Fold case so that strings equal under `re.IGNORECASE` are equal, including the Turkish i."""
    return text.replace("İ", "i").replace("ı", "i").casefold()


def fold_case_array(forms: pa.Array) -> pa.Array:
    non_ascii = pc.invert(pc.string_is_ascii(forms))
    folded = pa.array([fold_case(form) for form in forms.filter(non_ascii).to_pylist()], forms.type)
    return pc.replace_with_mask(pc.ascii_lower(forms), non_ascii, folded)


def tokenize_texts(texts: pa.Array) -> Tokens:
    """Tokenise the UTF-8 bytes of all `texts` at once, without creating a Python object per token."""
    raw, document_starts = _join_texts(texts)
    is_token_byte, continuations = _find_token_bytes(raw)
    # Edges alternate between a token's start and its end, since the bytes begin and end with a line break.
    is_edge = np.zeros(len(raw) + 1, bool)
    np.not_equal(is_token_byte[1:], is_token_byte[:-1], out=is_edge[1:-1])
    is_edge[-1] = True
    segments = _Segments(raw, np.flatnonzero(is_edge).astype(np.int32), document_starts)
    starts = segments.edges[:-1:2].copy()
    bounds = np.searchsorted(starts, document_starts)
    forms, form_ids = _encode_tokens(segments, starts)

    # Convert byte offsets to code points: each continuation byte and each document shifts later tokens.
    origins = document_starts - np.searchsorted(continuations, document_starts)
    shifts = np.zeros(len(starts) + 1, np.int32)
    np.add.at(shifts, np.searchsorted(starts, continuations.astype(np.int32)), np.int32(1))
    np.add.at(shifts, bounds, np.diff(origins, prepend=0).astype(np.int32))
    starts -= np.cumsum(shifts, out=shifts)[:-1]
    return Tokens(forms, form_ids, starts, bounds, segments)


def _encode_tokens(segments: _Segments, starts: np.ndarray) -> tuple[pa.Array, np.ndarray]:
    """Return the forms by first use, and each token's form id. Short tokens are hashed as packed integers."""
    lengths = segments.edges[1::2] - starts
    padded = segments.raw + bytes(_PACKED_BYTES)
    packed_bytes: np.ndarray = np.ndarray(len(segments.raw), "<u8", padded, strides=(1,))
    keys = packed_bytes[starts]
    keys &= _PREFIX_MASKS.take(lengths, mode="clip")
    # A longer token gets a dictionary id after a zero byte, which no token starts with.
    long_tokens = np.flatnonzero(lengths > _PACKED_BYTES)
    keys[long_tokens] = segments.take(2 * long_tokens).dictionary_encode().indices.to_numpy().astype(np.uint64) << 8
    encoded = pa.array(keys).dictionary_encode()
    form_ids = encoded.indices.to_numpy()
    form_segments = np.empty(len(encoded.dictionary), np.int32)
    form_segments[form_ids] = np.arange(0, 2 * len(form_ids), 2, dtype=np.int32)
    return segments.take(form_segments).cast(pa.large_string()), form_ids


def _join_texts(texts: pa.Array) -> tuple[bytes, np.ndarray]:
    """Return `texts` joined and surrounded by line breaks, and the start byte of each."""
    padded = pa.concat_arrays([pa.array([""], texts.type), texts, pa.array([""], texts.type)])
    joined = pc.binary_join(pa.ListArray.from_arrays([0, len(padded)], padded), pa.scalar("\n", texts.type))
    lengths = pc.binary_length(padded).to_numpy()[:-1]
    return joined[0].as_buffer().to_pybytes(), np.cumsum(lengths + 1, dtype=np.int32)


def _find_token_bytes(raw: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Return whether each byte belongs to a token, and the offsets of UTF-8 continuation bytes."""
    data = np.frombuffer(raw, np.uint8)
    is_token_byte = (data | 32) - ord("a") < 26
    is_token_byte |= data - ord("0") < 10
    non_ascii = np.flatnonzero(data >= 128)
    is_lead_byte = data[non_ascii] >= 0xC0
    code_points = np.frombuffer(data[non_ascii].tobytes().decode().encode("utf-32-le"), "<u4")
    unique_values = np.flatnonzero(np.bincount(code_points))
    is_alphanumeric = np.zeros(sys.maxunicode + 1, bool)
    # Use Python's Unicode table, so that token boundaries agree with those of a term's pattern.
    is_alphanumeric[unique_values] = [chr(code).isalnum() for code in unique_values.tolist()]
    is_token_byte[non_ascii] = is_alphanumeric[code_points][np.cumsum(is_lead_byte, dtype=np.int32) - 1]
    for start, end in find_placeholder_spans(raw):
        is_token_byte[start:end] = False
    return is_token_byte, non_ascii[~is_lead_byte]


def find_placeholder_spans(raw: bytes) -> list[tuple[int, int]]:
    if b"*" not in raw and b"#" not in raw:
        return []
    return [match.span() for pattern in _PLACEHOLDER_PATTERNS for match in pattern.finditer(raw)]


def _classify_gaps(gaps: pa.Array) -> np.ndarray:
    encoded = gaps.dictionary_encode()
    unique_values = encoded.dictionary.cast(pa.string())
    punctuation = np.zeros(len(unique_values), np.uint8)
    for flag, pattern in _PUNCTUATION_PATTERNS.items():
        punctuation[pc.match_substring_regex(unique_values, pattern).to_numpy(zero_copy_only=False)] |= flag
    return punctuation[encoded.indices.to_numpy()]
