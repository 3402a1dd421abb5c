"""A text file is one document, whose id is its path in the directory or archive."""

import io
from collections.abc import Iterator

from sensewright.formats import limits
from sensewright.formats.source import Source
from sensewright.formats.text import normalize_newlines
from sensewright.records import Document


def read_documents(source: Source) -> Iterator[Document]:
    source.stream = io.BytesIO(source.read_bytes(limits.MAX_RECORD_BYTES, "a text file is one document, which"))
    name = source.inner_name
    yield Document(name[:-4] if source.suffix == ".txt" else name, normalize_newlines("".join(source.iter_lines())))
