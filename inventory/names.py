from sensewright.errors import UserError


def clean_name(text: str, subject: str, max_length: int) -> str:
    """Return `text` with normalized white space. `subject`, such as "A project", starts each error."""
    name = " ".join(text.replace("\0", " ").split())
    if not name:
        raise UserError(f"{subject} needs a name.")
    if len(name) > max_length:
        raise UserError(f"{subject} can have a name of at most {max_length} characters, not {len(name)}.")
    return name
