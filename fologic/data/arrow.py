"""Tables that pyarrow reads: Parquet, Arrow, and the folders of Hugging Face's `save_to_disk`."""

import lzma
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from fologic.data.columns import Chunk, Wanted
from fologic.data.files import PathLike, read_text
from fologic.data.names import PARQUET, check_name, compression, open_bytes, suffix
from fologic.errors import FologicError, require

_ARROW = (".arrow", ".feather")
_SHARDS_FILE, _SPLITS_FILE = "state.json", "dataset_dict.json"
_BATCH_ROWS = 4096
_UNREADABLE = (OSError, UnicodeDecodeError, EOFError, lzma.LZMAError, zlib.error)

_Shape = TypeVar("_Shape")


class _Splits(msgspec.Struct):
    splits: list[str]


class _Shard(msgspec.Struct):
    filename: str


class _Shards(msgspec.Struct):
    shards: list[_Shard] = msgspec.field(name="_data_files")


def is_arrow(path: PathLike) -> bool:
    check_name(path)
    if os.fspath(path) != "-" and os.path.isdir(path):
        return True
    return suffix(path) in (*PARQUET, *_ARROW)


def is_saved_dataset(folder: Path) -> bool:
    return (folder / _SHARDS_FILE).is_file() or (folder / _SPLITS_FILE).is_file()


def arrow_chunks(wanted: Wanted) -> Iterator[Chunk]:
    path, start = Path(wanted.path), 1
    files = _shards(path) if path.is_dir() else [path]
    require("pyarrow", extra="parquet")
    import pyarrow

    for file in files:
        try:
            for chunk in _file_chunks(wanted, file, start):
                yield chunk
                start += len(chunk.numbers)
        except MemoryError:  # Arrow's own is an ArrowException too
            raise
        except (pyarrow.ArrowException, *_UNREADABLE) as error:
            kind = "Parquet" if suffix(file) in PARQUET else "Arrow"
            raise FologicError(f"cannot read {file} as {kind}: {error}") from None


def _file_chunks(wanted: Wanted, file: Path, start: int) -> Iterator[Chunk]:
    from pyarrow.parquet import ParquetFile

    with _seekable(file) as source:
        if suffix(file) in PARQUET:
            parquet = ParquetFile(source)
            schema = parquet.schema_arrow
            names = wanted.choose(schema.names, start)
            batches = parquet.iter_batches(_BATCH_ROWS, columns=[*set(names.values())])
        else:
            schema, batches = _arrow_batches(source)
            names = wanted.choose(schema.names, start)
        classes = {role: _class_names(schema, name, file) for role, name in names.items()}
        for batch in filter(len, batches):
            values = {role: batch[name].to_pylist() for role, name in names.items()}
            yield Chunk(range(start, start + len(batch)), names, values, classes)
            start += len(batch)


def _seekable(file: Path) -> Any:
    import pyarrow

    if compression(file):
        with open_bytes(file) as packed:
            return pyarrow.BufferReader(packed.read())
    return pyarrow.OSFile(os.fspath(file))


def _arrow_batches(source: Any) -> tuple[Any, Iterator[Any]]:
    """Arrow has two framings: Hugging Face writes the stream, and pandas the file."""
    from pyarrow import ipc

    is_file = source.read(6) == b"ARROW1"
    source.seek(0)
    if is_file:
        file = ipc.open_file(source)
        return file.schema, map(file.get_batch, range(file.num_record_batches))
    stream = ipc.open_stream(source)
    return stream.schema, iter(stream)


def _class_names(schema: Any, column: str, file: Path) -> list[str]:
    """The names of a `ClassLabel`, which Hugging Face keeps in the schema."""
    metadata = _decode((schema.metadata or {}).get(b"huggingface", "{}"), dict[str, Any], file)
    match metadata:
        case {"info": {"features": dict(features)}}:
            match features.get(column):
                case {"names": list(names)}:
                    return list(map(str, names))
    return []


def _shards(folder: Path) -> list[Path]:
    if not is_saved_dataset(folder):
        raise FologicError(f"{folder} is a folder that save_to_disk did not write; name a file")
    if (index := folder / _SPLITS_FILE).is_file():
        splits = [folder / name for name in _decode(read_text(index), _Splits, index).splits]
        if len(splits) != 1:  # to read them all would mix the test rows with the training rows
            choices = " or ".join(map(str, splits)) or "a folder that has rows"
            raise FologicError(f"{folder} holds {len(splits)} splits; name {choices}")
        folder = splits[0]
    index = folder / _SHARDS_FILE
    return [folder / shard.filename for shard in _decode(read_text(index), _Shards, index).shards]


def _decode(text: str | bytes, shape: type[_Shape], file: Path) -> _Shape:
    try:
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise FologicError(f"{file} is not as Hugging Face writes it: {error}") from None
