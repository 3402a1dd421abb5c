"""Detects the text encoding of a file."""

import re

UNICODE_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
TEXT_ENCODINGS = (*UNICODE_ENCODINGS, "cp1252", "mac-roman")
# cp1252 and Mac Roman often score alike. Without the prior, short cp1252 files would be rejected.
_PRIORS: dict[str | None, float] = {"mac-roman": 0.9}
# chardet computes statistics on a prefix only, which long runs of ASCII would fill.
_ASCII_RUN = re.compile(rb"([\t-~]{12})[\t-~]+([\t-~]{12})")


def detect_encoding(sample: bytes, candidates: tuple[str, ...], is_truncated: bool) -> str:
    """Return the likeliest of `candidates` for `sample`, or UTF-8 for ASCII or no match.

    If `is_truncated`, chardet accepts an incomplete last character.
    """
    import chardet

    condensed_sample = _ASCII_RUN.sub(rb"\1\2", sample)
    results = chardet.detect_all(
        condensed_sample,
        ignore_threshold=True,
        max_bytes=max(len(condensed_sample) - is_truncated, 1),
        include_encodings=("ascii", *candidates),
        no_match_encoding=None,
        compat_names=False,
    )
    best_result = max(results, key=lambda result: result["confidence"] * _PRIORS.get(result["encoding"], 1))
    return "utf-8" if best_result["encoding"] in (None, "ascii") else str(best_result["encoding"])
