"""Reads a source's files from a directory, an archive, a workbook or a single file."""

import gzip
import io
import json
import os
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any, BinaryIO, cast

from docentbot.engine.domain.errors import DocentError
from docentbot.engine.ingest.progress import ProgressReporter
from docentbot.engine.tables import Table
from docentbot.engine.tables.workbook import WORKBOOK_SUFFIXES, read_sheets

MAX_FILE_COUNT = 20_000
MAX_UNPACKED_BYTES = 8 << 30
_BLOCK_SIZE = 1 << 20
_TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_CORRUPT_ARCHIVE_ERRORS = (
    zipfile.BadZipFile,
    tarfile.TarError,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
)

_RequiredColumns = Collection[str] | Callable[[Collection[str]], bool]

MAX_LINE_LENGTH = 1 << 20
PARSE_ERRORS = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True, slots=True)
class _FileMember:
    """One file in a directory or an archive. `path` is None if it is inside an archive."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    path: Path | None = None


class _ProgressTable(Table):
    """A table that reports progress as it is read."""

    def __init__(
        self, path: Path, required: _RequiredColumns, name: str, progress: ProgressReporter
    ) -> None:
        self._open_with_progress = partial(progress.open_file, path, f"Reading {name}")
        super().__init__(path, required, name)

    def _open_binary(self) -> BinaryIO:
        return self._open_with_progress()


class SourceFiles:
    """A source's files, looked up by path suffix, ignoring case and a `.gz` extension."""

    def __init__(
        self,
        origin: str,
        members: list[_FileMember],
        temp_directory: Path,
        progress: ProgressReporter,
    ):
        self.origin = origin
        self._progress = progress
        self._temp_directory = temp_directory
        self._members = {
            "/" + member.name.lower().removesuffix(".gz"): member
            for member in sorted(members, key=lambda member: member.name, reverse=True)
            if not PurePosixPath(member.name).name.startswith(".")
        }

    def __contains__(self, name: str) -> bool:
        return bool(self._find_paths(name))

    def list_names(self, pattern: str) -> list[str]:
        """Return the sorted names of the files that match the glob `pattern`."""
        paths = map(PurePosixPath, self._members)
        return sorted({path.name for path in paths if path.match(pattern)})

    @contextmanager
    def open_file(self, name: str) -> Iterator[IO[bytes]]:
        """Yield the file `name` as a binary stream that reports progress, gunzipping if
        necessary.
        """
        member = self._get_member(name)
        self._progress.start_step(f"Reading {name}", member.size)
        with member.open() as raw_stream:
            stream = io.BufferedReader(
                cast(io.RawIOBase, self._progress.wrap_file(raw_stream)), _BLOCK_SIZE
            )
            is_gzipped = member.name.lower().endswith(".gz")
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if is_gzipped else stream

    def open_table(self, name: str, required: _RequiredColumns) -> Table:
        """Return the file `name` as a table whose header satisfies `required`."""
        member = self._get_member(name)
        filename = PurePosixPath(member.name).name
        if filename.lower().endswith(".gz"):
            return _ProgressTable(self._extract_file(name), required, filename[:-3], self._progress)
        return _ProgressTable(
            member.path or self._extract_file(name), required, filename, self._progress
        )

    def _extract_file(self, name: str) -> Path:
        """Decompress the file `name` into the temporary directory, and return the new path."""
        with (
            self.open_file(name) as input_stream,
            tempfile.NamedTemporaryFile(dir=self._temp_directory, delete=False) as output_file,
        ):
            while block := input_stream.read(_BLOCK_SIZE):
                output_file.write(block)
                if output_file.tell() > MAX_UNPACKED_BYTES:
                    raise DocentError(f"{name} unpacks to over {MAX_UNPACKED_BYTES >> 30} GB.")
        return Path(output_file.name)

    def _find_paths(self, name: str) -> list[str]:
        """Return the shallowest paths that end in `name`.

        This keeps `samples/books.csv` from shadowing `books.csv`.
        """
        paths = [path for path in self._members if path.endswith(f"/{name}")]
        min_depth = min((path.count("/") for path in paths), default=0)
        return [path for path in paths if path.count("/") == min_depth]

    def _get_member(self, name: str) -> _FileMember:
        """Return the file that matches `name`. Raise `DocentError` unless exactly one does."""
        matches = [self._members[path] for path in self._find_paths(name)]
        if not matches:
            raise DocentError(f"{self.origin} holds no {name}. Check the source and the path.")
        if len(matches) > 1:
            raise DocentError(
                f"{self.origin} holds both {matches[1].name} and {matches[0].name}. "
                "Name the one folder that you mean."
            )
        return matches[0]


@contextmanager
def open_source_files(
    path: Path, temp_directory: Path, progress: ProgressReporter, origin: str = ""
) -> Iterator[SourceFiles]:
    """Yield the files at `path`, which error messages call `origin`.

    Tables inside an archive are extracted to `temp_directory`.
    """
    origin = origin or str(path)
    if not path.exists():
        raise DocentError(f"There is no file or folder at {path}.")
    try:
        with ExitStack() as stack:
            members = list(islice(_iter_members(path, stack), MAX_FILE_COUNT + 1))
            if len(members) > MAX_FILE_COUNT:
                raise DocentError(
                    f"{origin} holds over {MAX_FILE_COUNT:,} files. Name a folder in it."
                )
            yield SourceFiles(origin, members, temp_directory, progress)
    except _CORRUPT_ARCHIVE_ERRORS as error:
        raise DocentError(f"{origin} is damaged or incomplete. Download it again.") from error


def _iter_members(path: Path, stack: ExitStack) -> Iterator[_FileMember]:
    """Yield the files at `path`, registering any opened archive with `stack`."""
    if path.is_dir():
        for directory, subdirectories, filenames in os.walk(path):
            subdirectories[:] = [
                subdirectory for subdirectory in subdirectories if not subdirectory.startswith(".")
            ]
            for file in filter(Path.is_file, (Path(directory, filename) for filename in filenames)):
                yield _create_local_member(file, file.relative_to(path).as_posix())
    elif path.suffix.lower() == ".zip":
        archive = stack.enter_context(zipfile.ZipFile(path))
        for info in archive.infolist():
            if info.flag_bits & 1:
                raise DocentError(f"{path} has a password. Unpack it, and name the folder.")
            if not info.is_dir():
                yield _FileMember(info.filename, info.file_size, partial(archive.open, info))
    elif path.suffix.lower() in WORKBOOK_SUFFIXES:
        for sheet, content in read_sheets(path.name, path.read_bytes()).items():
            yield _FileMember(f"{sheet}.csv", len(content), partial(io.BytesIO, content))
    elif path.name.lower().endswith(_TAR_SUFFIXES):
        tar = stack.enter_context(tarfile.open(path))  # noqa: SIM115
        for entry in filter(tarfile.TarInfo.isfile, tar):
            opener = cast(Callable[[], IO[bytes]], partial(tar.extractfile, entry))
            yield _FileMember(entry.name, entry.size, opener)
    else:
        yield _create_local_member(path, path.name)


def _create_local_member(path: Path, name: str) -> _FileMember:
    """Return a member called `name` for the regular file at `path`."""
    return _FileMember(name, path.stat().st_size, lambda: path.open("rb"), path)


def read_lines[Record](
    files: SourceFiles, name: str, parse: Callable[[str], Record]
) -> Iterator[Record]:
    """Yield `parse` of each non-blank line of the file `name`. Errors give the line number."""
    with (
        files.open_file(name) as stream,
        io.TextIOWrapper(stream, "utf-8-sig", errors="replace") as text_stream,
    ):
        for line_number, line in enumerate(
            iter(partial(text_stream.readline, MAX_LINE_LENGTH), ""), 1
        ):
            if len(line) == MAX_LINE_LENGTH:
                raise DocentError(
                    f"{name}, line {line_number}: it is over {MAX_LINE_LENGTH:,} characters."
                )
            if line.isspace():
                continue
            try:
                yield parse(line.rstrip("\n"))
            except PARSE_ERRORS as error:
                raise DocentError(
                    f"{name}, line {line_number}: {line.strip()[:60]!r} is not in the publisher's "
                    "format. Download the file again, and leave it as it comes."
                ) from error


def read_json_lines[Record](
    files: SourceFiles, name: str, parse: Callable[[Any], Record]
) -> Iterator[Record]:
    """Yield `parse` of each decoded line of the JSON Lines file `name`."""
    decode = json.JSONDecoder(strict=False).decode
    return read_lines(files, name, lambda line: parse(decode(line)))
