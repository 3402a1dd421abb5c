def format_count(count: int, noun: str) -> str:
    """Return `count` and `noun`, as in "1,200 terms". Write an irregular plural as "corpus,corpora"."""
    singular, _, plural = noun.partition(",")
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
