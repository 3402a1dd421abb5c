"""A log formatter that keeps corpus text out of the logs."""

import logging
import traceback
from typing import Any

from curator.config.disk_space import describe_storage_error


class PrivateFormatter(logging.Formatter):
    """Logs an exception's type and traceback but not its message, which may quote corpus text."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        """Log a storage error (full disk, quota, file size limit) as one line, without a traceback."""
        if record.exc_info and (cause := describe_storage_error(record.exc_info[1])):
            changes = {"msg": f"{record.getMessage()}: {cause}", "args": (), "exc_info": None, "exc_text": None}
            record = logging.makeLogRecord(vars(record) | changes)
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        exception_type, _, stack = ei
        return "".join(traceback.format_tb(stack)) + getattr(exception_type, "__qualname__", "")
