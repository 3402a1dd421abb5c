"""Reads directories, archives and compressed files, detecting each by its content.

Members are streamed and never extracted under their names, so an archive cannot write to any path.
"""

import bz2
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sensewright.errors import UserError
from sensewright.formats import limits
from sensewright.formats.options import ReadOptions, ReadReport
from sensewright.formats.source import HEAD_BYTES, Source

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
}
_COMPRESSION_SUFFIX = re.compile(r"\.(gz|xz|bz2)$", re.IGNORECASE)
# The reason for skipping a member of a directory or archive -> the pattern of its path.
_EXCLUDED_PATHS = {
    "it is a hidden or system file": re.compile(r"(?i)(^|/)(\.[^./]|__MACOSX/|~\$|Thumbs\.db$|desktop\.ini$)"),
    "it is a checksum file": re.compile(r"(?i)(^|/)(SHA\d+|MD5)SUMS(\.txt)?$|\.md5$"),
    # README_data.txt is documentation by convention, but license_renewal_exam.txt may be a note.
    "its name marks it as documentation": re.compile(
        r"(^|/)((?i:(README|LICEN[CS]E)(\.(txt|md|rst|html?|pdf))?)|README[-_ .][^/]*)$"
    ),
}
_OFFICE_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml"}
_READ_ERRORS = (EOFError, OSError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


def open_sources(paths: Sequence[Path], options: ReadOptions, report: ReadReport) -> Iterator[Source]:
    """Yield a `Source` for each file in `paths`. Each is readable until the next is yielded."""
    files = [file for path in paths for file in _list_files(Path(path), report)]
    report.bytes_total += sum(file.size for file in files)
    for file in files:
        unpacker = _Unpacker(file, options, report)
        try:
            stream = file.path.open("rb")
        except OSError as error:
            raise _build_open_error(file.name, error) from None
        with stream:
            yield from unpacker.unpack_stream(stream, file.name, file.inner_name, depth=0, is_member=file.is_member)
        report.bytes_read = unpacker.initial_bytes_read + file.size


@dataclass(frozen=True)
class _InputFile:
    path: Path
    name: str
    inner_name: str
    size: int
    is_member: bool


def _list_files(path: Path, report: ReadReport) -> Iterator[_InputFile]:
    try:
        if not path.is_dir():
            yield _InputFile(path, path.name, path.name, path.stat().st_size, is_member=False)
            return
        inner_names: list[str] = []
        for directory, subdirectories, names in os.walk(path, onerror=_raise_error):
            links = [name for name in subdirectories if Path(directory, name).is_symlink()]
            inner_names += (Path(directory, name).relative_to(path).as_posix() for name in (*names, *links))
            _check_member_count(path.name, len(inner_names))
        for inner_name in sorted(inner_names):
            file, name = path / inner_name, f"{path.name or '.'}/{inner_name}"
            if reason := _get_skip_reason(inner_name, file.is_file()):
                report.add_skipped(f"{_replace_unprintable(name)}: {reason}.")
            else:
                yield _InputFile(file, name, inner_name, file.stat().st_size, is_member=True)
    except OSError as error:
        raise _build_open_error(str(error.filename or path), error) from None


def _get_skip_reason(inner_name: str, is_regular_file: bool) -> str:
    """Why a member of a directory or archive is not read. Empty if it is read."""
    if not is_regular_file:
        return "it is a link or a special file"
    path = _COMPRESSION_SUFFIX.sub("", inner_name)
    return next((reason for reason, pattern in _EXCLUDED_PATHS.items() if pattern.search(path)), "")


def _raise_error(error: OSError) -> None:
    raise error


def _build_open_error(name: str, error: OSError) -> UserError:
    return UserError(f"{name}: the file cannot be opened ({str(error.strerror).lower()}).")


def _check_member_count(name: str, count: int) -> None:
    if count > limits.MAX_MEMBERS:
        raise UserError(f"{name}: it holds more than the limit of {limits.MAX_MEMBERS:,} files.")


def _replace_unprintable(name: str) -> str:
    return "".join(character if character.isprintable() else "\ufffd" for character in name)


class _Unpacker:
    """Unpacks one file on disk, and enforces the size and nesting limits."""

    def __init__(self, file: _InputFile, options: ReadOptions, report: ReadReport) -> None:
        if file.size > limits.MAX_FILE_BYTES:
            raise UserError(f"{file.name}: it is larger than the limit of {limits.format_size(limits.MAX_FILE_BYTES)}.")
        self.file, self.options, self.report = file, options, report
        self.initial_bytes_read = report.bytes_read
        self.member_count = 0
        self.bytes_by_depth = [0] * (limits.MAX_NESTING_DEPTH + 1)  # bytes at each depth

    def unpack_stream(
        self, raw_stream: Any, name: str, inner_name: str, depth: int, is_member: bool
    ) -> Iterator[Source]:
        name, inner_name = _replace_unprintable(name), _replace_unprintable(inner_name)
        if depth > limits.MAX_NESTING_DEPTH:
            raise UserError(f"{name}: it is nested more than the limit of {limits.MAX_NESTING_DEPTH} layers deep.")
        stream = io.BufferedReader(
            _CountingReader(raw_stream, name, lambda count: self._count_bytes(depth, count)), HEAD_BYTES
        )
        head = stream.peek(HEAD_BYTES)
        path = self.file.path if depth == 0 and self.file.size else None  # a pipe has no size
        source = Source(name, inner_name, stream, head, self.options, self.report, path, is_member)
        decompress = next((opener for magic, opener in _DECOMPRESSORS.items() if re.match(magic, head)), None)
        if decompress:
            with decompress(stream) as decompressed:
                yield from self.unpack_stream(
                    decompressed, name, _COMPRESSION_SUFFIX.sub("", inner_name), depth + 1, is_member
                )
        elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            yield from self._read_archive(self._read_zip, source, depth)
        elif head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:265]:
            yield from self._read_archive(self._read_tar, source, depth)
        else:
            yield source

    def _count_bytes(self, depth: int, byte_count: int) -> None:
        self.bytes_by_depth[depth] += byte_count
        if depth == 0:
            self.report.bytes_read = self.initial_bytes_read + min(self.bytes_by_depth[0], self.file.size)
        else:
            self._check_unpacked(self.bytes_by_depth[depth], self.bytes_by_depth[0])

    def _check_unpacked(self, unpacked_bytes: int, packed_bytes: int) -> None:
        if unpacked_bytes > limits.MAX_UNPACKED_BYTES:
            limit = limits.format_size(limits.MAX_UNPACKED_BYTES)
        elif unpacked_bytes > max(limits.MIN_RATIO_CHECK_BYTES, limits.MAX_COMPRESSION_RATIO * packed_bytes):
            limit = f"{limits.MAX_COMPRESSION_RATIO} times its size"
        else:
            return
        raise UserError(f"{self.file.name}: it unpacks to more than the limit of {limit}.")

    def _read_archive(
        self, read_members: Callable[..., Iterator[Source]], source: Source, depth: int
    ) -> Iterator[Source]:
        try:
            yield from read_members(source, depth)
        except (*_READ_ERRORS, NotImplementedError):
            raise source.build_error(None, "the archive is damaged, truncated or uses an unsupported method") from None

    def _read_member(self, raw_stream: Any, archive: Source, inner_name: str, depth: int) -> Iterator[Source]:
        inner_name = inner_name.replace("\\", "/").removeprefix("./")
        name = f"{archive.name}/{inner_name}"
        if reason := _get_skip_reason(inner_name, is_regular_file=raw_stream is not None):
            self.report.add_skipped(f"{_replace_unprintable(name)}: {reason}.")
        else:
            yield from self.unpack_stream(raw_stream, name, inner_name, depth + 1, is_member=True)

    def _read_zip(self, source: Source, depth: int) -> Iterator[Source]:
        with source.open_seekable() as file, zipfile.ZipFile(file) as archive:
            entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
            self.member_count += len(entries)
            _check_member_count(source.name, self.member_count)
            self._check_unpacked(sum(entry.file_size for entry in entries), file.seek(0, os.SEEK_END))
            if _OFFICE_PARTS.intersection(archive.namelist()):
                file.seek(0)
                source.stream = io.BufferedReader(_CountingReader(file, source.name, lambda count: None))
                yield source
                return
            for entry in entries:
                if entry.flag_bits & 1:
                    raise source.build_error(None, "the archive has a password, so unpack it first")
                if not entry.filename.endswith("/"):
                    if source.path:  # read directly from disk, which bypasses `_CountingReader`
                        self._count_bytes(0, entry.compress_size)
                    with archive.open(entry) as raw_stream:
                        yield from self._read_member(raw_stream, source, entry.filename, depth)

    def _read_tar(self, source: Source, depth: int) -> Iterator[Source]:
        with tarfile.open(fileobj=source.stream, mode="r|", bufsize=HEAD_BYTES, tarinfo=_TarHeader) as archive:
            for entry in archive:
                self.member_count += 1
                _check_member_count(source.name, self.member_count)
                if not entry.isdir():
                    raw_stream = archive.extractfile(entry) if entry.isfile() else None
                    yield from self._read_member(raw_stream, source, entry.name, depth)
        while source.stream.read(HEAD_BYTES):
            pass  # a compressed file's checksum comes last


class _TarHeader(tarfile.TarInfo):
    """Raises on a missing or damaged header, which tarfile would treat as the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError from None


class _CountingReader(io.RawIOBase):
    """Passes each read's size to `on_read`, and converts a decompression error to `UserError`."""

    def __init__(self, raw_stream: Any, name: str, on_read: Callable[[int], None]) -> None:
        self._stream, self._name, self._on_read = raw_stream, name, on_read
        self._is_decompressed = type(raw_stream) is not io.BufferedReader
        self._line_number = 1

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        byte_count = 0
        try:
            while byte_count < len(buffer) and (chunk := self._stream.read1(len(buffer) - byte_count)):
                buffer[byte_count : byte_count + len(chunk)] = chunk
                byte_count += len(chunk)
                if self._is_decompressed:
                    self._line_number += chunk.count(b"\n")
        except _READ_ERRORS:
            raise UserError(f"{self._name}, line {self._line_number}: the file is damaged or truncated.") from None
        self._on_read(byte_count)
        return byte_count
