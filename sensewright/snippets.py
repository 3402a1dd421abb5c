def split_window(text: str, start: int, end: int, left_width: int, right_width: int) -> tuple[str, str, str]:
    """Return up to `left_width` characters before `text[start:end]`, that span, and `right_width` after."""
    return text[max(start - left_width, 0) : start], text[start:end], text[end : end + right_width]
