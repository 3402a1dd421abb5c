"""The complete inventory as versioned JSON."""

from typing import IO

import msgspec

from sensewright.formats.readers.inventory_json import FORMAT, VERSION
from sensewright.records import Inventory


def write_inventory(inventory: Inventory, file: IO[bytes]) -> list[str]:
    content = {"format": FORMAT, "version": VERSION, "name": inventory.name} | msgspec.to_builtins(inventory)
    file.write(msgspec.json.format(msgspec.json.encode(content), indent=1) + b"\n")
    return []
