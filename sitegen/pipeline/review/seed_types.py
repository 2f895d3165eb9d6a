"""Seeds' columns and types as they would be loaded."""

from sitegen.errors import SitegenError
from sitegen.manifest.binding import Columns
from sitegen.manifest.nodes import Manifest, Node
from sitegen.warehouse.registry import binder_class, warehouse_class
from sitegen.warehouse.seed_csv import open_seed
from sitegen.warehouse.seed_file import SeedFile


class SeedTypes:
    """Both sides share one reading of a file that is the same."""

    def __init__(self, head: Manifest, base: Manifest | None = None) -> None:
        """The base's own files are read at once, since they will not last. The head's wait until needed."""
        self._adapter_type = head.adapter_type
        self._seeds = {_key(seed): seed for seed in head.of_type("seed")}
        self._read = {_key(seed): self._columns(seed) for seed in (seeds_to_read(head, base) if base else ())}

    def of(self, seed: Node) -> Columns:
        """Empty if the file cannot be loaded."""
        if (key := _key(seed)) not in self._read:
            self._read[key] = self._columns(self._seeds[key])
        return self._read[key]

    def _columns(self, seed: Node) -> Columns:
        try:
            csv = open_seed(seed, warehouse_class(self._adapter_type))
            with SeedFile.read(csv, seed.config.column_types) as file:
                return tuple((column.name, column.kind) for column in file.columns)
        except SitegenError:  # its words may quote a row
            return ()


def seeds_to_read(head: Manifest, base: Manifest) -> list[Node]:
    """Those of the base whose types a binder needs, and which the working tree does not have as they were."""
    kept = set(map(_key, head.of_type("seed")))
    others = [seed for seed in base.of_type("seed") if _key(seed) not in kept]
    return others if others and binder_class(head.adapter_type) else []


def _key(seed: Node) -> str:
    return repr((seed.unique_id, seed.checksum, seed.config.delimiter, seed.config.column_types))
