"""Files of rows with named columns, whatever they hold."""

from fologic.tables.reader import read_blocks, read_records, row_error

__all__ = ["read_blocks", "read_records", "row_error"]
