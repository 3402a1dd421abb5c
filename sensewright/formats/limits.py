"""Input limits, each of which is documented in docs/formats.md."""

MB = 1_000_000
GB = 1_000 * MB

MAX_FILE_BYTES = 100 * GB
MAX_UNPACKED_BYTES = 500 * GB  # from one file; all of PubMed is about 350 GB in 1,300 files
# Text compresses about 5:1 and XML 10:1. Small files are exempt, since they cannot exhaust resources.
MAX_COMPRESSION_RATIO = 200
MIN_RATIO_CHECK_BYTES = 100 * MB
MAX_MEMBERS = 1_000_000  # in one directory or archive
MAX_NESTING_DEPTH = 4  # layers of archive and compression; a .tar.gz is two
MAX_RECORD_BYTES = 20 * MB  # one line, cell, article or text file
MAX_IN_MEMORY_BYTES = 1 * GB  # input that cannot be streamed: a JSON document, an unpacked workbook
MAX_SHEET_CELLS = 50_000_000
MAX_BLANK_ROWS = 2_000_000  # consecutive; about twice the row limit of a sheet
MAX_COLUMNS = 2_000
MAX_NAME_LENGTH = 2_000  # a sense's name
MAX_TERM_LENGTH = 200
MAX_LIST_TERMS = 100_000
MAX_QUERY_RECORDS = 200_000  # for more, NLM asks that its baseline files be used
MAX_SKIPPED_MESSAGES = 1_000


def format_size(byte_count: int) -> str:
    return f"{byte_count // GB} GB" if byte_count >= GB else f"{byte_count // MB} MB"
