"""An unpacked input file, with its decoding and error reporting."""

import codecs
import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO

from sensewright.errors import UserError
from sensewright.formats import limits
from sensewright.formats.decoding import TEXT_ENCODINGS, UNICODE_ENCODINGS, detect_encoding
from sensewright.formats.options import DamagedRecordError, ReadOptions, ReadReport
from sensewright.records import Inventory

HEAD_BYTES = 64 * 1024
_ENCODING_SAMPLE_BYTES = 32 * limits.MB
_ENCODING_REMEDY = "so save the file as UTF-8 or name its encoding (--encoding)"


@dataclass
class Source:
    name: str  # for messages, such as notes.zip/2020/a.csv.gz
    inner_name: str  # path in its directory or archive, without compression suffix: 2020/a.csv
    stream: IO[bytes]
    head: bytes  # the first `HEAD_BYTES` of `stream`
    options: ReadOptions
    report: ReadReport
    path: Path | None = None  # set if `stream` is an uncompressed file on disk
    is_member: bool = False  # found in a directory or archive, not named by the user
    position_unit: str = "line"  # the unit of positions in messages: line, row or record
    format_label: str = ""  # set by a reader that detects a more specific format, such as UMN CASI
    columns: dict[str, str] = field(default_factory=dict)  # set by a table: role -> the column that was read
    inventory: Inventory | None = None  # set by a reader whose file also describes the inventory as a whole

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.inner_name).suffix.lower()

    @property
    def stem(self) -> str:
        return PurePosixPath(self.inner_name).stem

    @cached_property
    def named_encoding(self) -> str:
        """The codec for `options.encoding`. Empty for plain UTF-16 too, whose byte order is detected."""
        try:
            "".encode(self.options.encoding or "utf-8")  # rejects codecs that are not text encodings
        except (LookupError, ValueError):
            raise UserError(f"There is no text encoding called '{self.options.encoding}'.") from None
        name = self.options.encoding and codecs.lookup(self.options.encoding).name
        return "" if name == "utf-16" else name

    @cached_property
    def unicode_encoding(self) -> str:
        """The encoding for formats that are Unicode by specification, such as JSON and XML."""
        is_truncated = len(self.head) >= HEAD_BYTES
        return self.named_encoding or detect_encoding(self.head, UNICODE_ENCODINGS, is_truncated)

    @property
    def has_utf8_lines(self) -> bool:
        """For formats that are Unicode by specification: whether `iter_byte_lines` yields UTF-8 lines."""
        is_utf8 = not self.named_encoding and self.unicode_encoding == "utf-8"
        return is_utf8 and (b"\n" in self.head or b"\r" not in self.head)

    @cached_property
    def head_text(self) -> str:
        """`head`, decoded well enough to detect the format."""
        try:
            return self.head.decode(self.unicode_encoding, "replace").removeprefix("\ufeff")
        except UnicodeError:
            raise self.build_decoding_error(None, self.unicode_encoding) from None

    def format_message(self, line: int | None, cause: str) -> str:
        return f"{self.name}, {self.position_unit} {line}: {cause}." if line else f"{self.name}: {cause}."

    def build_error(self, line: int | None, cause: str) -> UserError:
        return UserError(self.format_message(line, cause))

    def report_damaged(self, line: int | None, cause: str) -> None:
        """Raise `DamagedRecordError`, or report the record as skipped if `options.skip_damaged` is set."""
        if not self.options.skip_damaged:
            raise DamagedRecordError(self.format_message(line, cause))
        self.report_skipped(line, cause)

    def report_skipped(self, line: int | None, cause: str) -> None:
        self.report.add_skipped(self.format_message(line, cause))

    def build_size_error(self, line: int | None) -> UserError:
        return self.build_error(
            line, f"a record is longer than the limit of {limits.format_size(limits.MAX_RECORD_BYTES)}"
        )

    def build_decoding_error(self, line: int | None, encoding: str) -> UserError:
        return self.build_error(line, f"the text is not valid {encoding}, {_ENCODING_REMEDY}")

    def read_bytes(self, max_bytes: int, description: str = "a file of this format") -> bytes:
        content = io.BytesIO()
        while chunk := self.stream.read(limits.MB):
            content.write(chunk)
            if content.tell() > max_bytes:
                raise self.build_error(None, f"{description} may hold at most {limits.format_size(max_bytes)}")
        return content.getvalue()

    def iter_byte_lines(self) -> Iterator[bytes]:
        for line_number, line in enumerate(iter(partial(self.stream.readline, limits.MAX_RECORD_BYTES + 1), b""), 1):
            if len(line) > limits.MAX_RECORD_BYTES:
                raise self.build_size_error(line_number)
            yield line

    def iter_lines(self, encoding: str = "", errors: str = "surrogateescape") -> Iterator[str]:
        """Decoded lines with their line endings. An invalid byte is an error unless `errors` replaces it."""
        sample = self.stream.read(_ENCODING_SAMPLE_BYTES)
        is_truncated = len(sample) == _ENCODING_SAMPLE_BYTES
        encoding = encoding or self.named_encoding or detect_encoding(sample, TEXT_ENCODINGS, is_truncated)
        is_guess = not self.named_encoding and encoding not in UNICODE_ENCODINGS
        if is_guess and encoding != "cp1252":
            raise self.build_error(None, f"the text is not UTF-8 and may be {encoding} or cp1252, {_ENCODING_REMEDY}")
        if is_guess:
            self.report.count_assumption("Files read as Windows-1252, which --encoding overrides")
        decoded = io.TextIOWrapper(_PrefixedStream(sample, self.stream), encoding, errors, newline="")
        line_number = 0
        try:
            for line_number, line in enumerate(iter(partial(decoded.readline, limits.MAX_RECORD_BYTES + 1), ""), 1):
                if len(line) > limits.MAX_RECORD_BYTES:
                    raise self.build_size_error(line_number)
                if not line.isascii():
                    line.encode()  # raises on an escaped byte, so the error has the right line number
                    if is_guess and _is_valid_utf8(line.encode(encoding)):
                        raise self.build_error(
                            line_number, f"this line is UTF-8 and others are not, {_ENCODING_REMEDY}"
                        )
                yield line.removeprefix("\ufeff") if line_number == 1 else line
        except UnicodeError:
            raise self.build_decoding_error(line_number, encoding) from None

    @contextmanager
    def open_seekable(self) -> Iterator[IO[bytes]]:
        """Open the file for random access, through an anonymous temporary copy if it has no `path`."""
        if self.path:
            with self.path.open("rb") as file:
                yield file
        else:
            with tempfile.TemporaryFile() as temporary_file:
                shutil.copyfileobj(self.stream, temporary_file)
                temporary_file.seek(0)
                yield temporary_file


def _is_valid_utf8(content: bytes) -> bool:
    return content.decode(errors="ignore").encode() == content


class _PrefixedStream(io.BufferedIOBase):
    """Reads `prefix`, which was already consumed from `stream`, and then the rest of `stream`."""

    name = ""

    def __init__(self, prefix: bytes, stream: IO[bytes]) -> None:
        self._prefix, self._stream = io.BytesIO(prefix), stream

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1) -> bytes:
        return self._prefix.read(size) or self._stream.read(size)
