"""Converts responses to JSON values, and compares them with recorded values."""

import csv
import io
import json
import math
import zipfile
from pathlib import Path

from python_calamine import CalamineWorkbook


def parse_response(response):
    """Return the status and parsed content of `response`. Error messages may change, so they are omitted."""
    if not response.ok:
        return {"status": response.status_code}
    disposition = response.headers.get("Content-Disposition", "")
    suffix = Path(disposition.rstrip('"')).suffix or ".json"
    return {"status": response.status_code, "content": parse_file(suffix, response.content)}


def parse_file(suffix, content):
    """Parse the bytes `content`. Table rows become dicts, so that an added column is an added key."""
    if suffix == ".xlsx":
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {
            title: workbook.get_sheet_by_name(title, load_merged_cells=False).to_python()
            for title in workbook.sheet_names
        }
        return {
            title: [dict(zip(map(str, rows[0]), map(str, row), strict=True)) for row in rows]
            for title, rows in sheets.items()
        }
    if suffix == ".zip":
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return {name: parse_file(Path(name).suffix, archive.read(name)) for name in archive.namelist()}
    text = content.decode("utf-8-sig")
    if suffix == ".json":
        return json.loads(text)
    if suffix == ".jsonl":
        return [json.loads(line) for line in text.splitlines()]
    if suffix in (".csv", ".tsv"):
        return list(csv.DictReader(io.StringIO(text), delimiter="," if suffix == ".csv" else "\t"))
    return text.splitlines()


def find_differences(expected, actual, path=""):
    """Yield one message for each value of `expected` that `actual` lacks or changes.

    `actual` may have additional dict keys. Lists must have the same length and order.
    """
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            if key in actual:
                yield from find_differences(value, actual[key], f"{path}.{key}")
            else:
                yield f"{path}.{key}: missing"
    elif isinstance(expected, list) and isinstance(actual, list):
        if len(expected) != len(actual):
            yield f"{path}: expected {len(expected)} items, got {len(actual)}"
            return
        for index, values in enumerate(zip(expected, actual, strict=True)):
            yield from find_differences(*values, f"{path}[{index}]")
    elif isinstance(expected, float) and isinstance(actual, float):
        if not math.isclose(expected, actual, abs_tol=1e-5):  # float32 results depend on the processor
            yield f"{path}: expected {expected}, got {actual}"
    elif expected != actual:
        yield f"{path}: expected {expected!r:.300}, got {actual!r:.300}"
