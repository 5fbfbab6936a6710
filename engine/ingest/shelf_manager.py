"""Manages the shelves in a home directory. Opening is cheap, and every change is atomic."""

import shlex
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from docentbot.engine.catalog.checksums import is_build_intact
from docentbot.engine.catalog.manifest import (
    BUILDS_DIRECTORY,
    BUILT_IN_SHELVES,
    FORMAT_VERSION,
    SHELF_NAME_PATTERN,
    Manifest,
    SourceEntry,
    create_unknown_shelf_error,
    get_shelf_directory,
    is_manifest_intact,
    list_shelf_names,
    read_manifest,
    resolve_manifest,
)
from docentbot.engine.catalog.overlay import Overlay
from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.domain.dataset import Dataset
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.domain.items import Medium
lazy from docentbot.engine.ingest import embedding_model, operations, updates

_READ_ERRORS = (OSError, EOFError, ValueError, KeyError, sqlite3.Error)


class ShelfManager:
    """Lists, opens and modifies the shelves under one home directory.

    Methods that build import `operations` lazily, because it loads pandas and the models.
    """

    def __init__(self, home: Path | str) -> None:
        self._root = Path(home).expanduser().absolute() / "shelves"

    def list_names(self) -> list[str]:
        """Return the names of all shelves, the built-in ones first."""
        return list_shelf_names(self._root)

    def get_version(self, name: str) -> str | None:
        """Return the current build version of the shelf `name`, or None if it has no manifest."""
        manifest = SHELF_NAME_PATTERN.fullmatch(name) and read_manifest(self._get_directory(name))
        return manifest.version if manifest else None

    def get_source_entries(self, name: str) -> tuple[SourceEntry, ...]:
        """Return the sources that were added to the shelf `name`, oldest first."""
        return self._require_manifest(name).source_entries

    def get_medium(self, name: str) -> Medium:
        """Return the medium of the shelf `name` without opening it; "title" if it is unknown."""
        try:
            return self._require_manifest(name).medium
        except DocentError, OSError:
            return BUILT_IN_SHELVES.get(name, "title")

    def get_overlay(self, name: str) -> Overlay:
        """Return the looked-up titles of the shelf `name`, which its next build includes."""
        return Overlay(self._get_directory(name))

    def open_shelf(self, name: str, *, verify_content: bool = False) -> Shelf:
        """Open the shelf `name`, building it first if it is new, corrupt or in another format.

        `verify_content` also compares the checksums of files that appear unmodified.
        """
        manifest, directory = self._require_manifest(name), self._get_directory(name)
        if (
            manifest.format == FORMAT_VERSION
            and is_manifest_intact(directory)
            and is_build_intact(
                directory / BUILDS_DIRECTORY / manifest.version, verify_content=verify_content
            )
        ):
            with suppress(*_READ_ERRORS):
                return self._open_current_build(name)
        try:
            operations.rebuild_shelf(directory, manifest.version)
            return self._open_current_build(name)
        except _READ_ERRORS as error:
            raise DocentError(
                f"The {name} shelf cannot be built: {error}. Check the disk's free space, "
                "or add its sources again."
            ) from error

    def add_source(
        self,
        source: str,
        path: Path | str | None = None,
        shelf: str | None = None,
        *,
        medium: Medium | None = None,
        scale: str | None = None,
        release: str | None = None,
        contact: str | None = None,
    ) -> Shelf:
        """Add `source` to `shelf`, rebuild the shelf and return it.

        `path` is a local path or a URL; without it, `release` is downloaded from the publisher.
        `contact` identifies the operator to a live service.
        """
        name = operations.add_source(
            self._root,
            source,
            path,
            shelf,
            medium=medium,
            scale=scale,
            release=release,
            contact=contact,
        )
        return self.open_shelf(name)

    def list_refreshable_entries(self, due_on: date | None = None) -> list[tuple[str, SourceEntry]]:
        """Return each refreshable source with its shelf's name; with `due_on`, only those due."""
        return list(updates.iter_refreshable_entries(self._root, due_on))

    def update_source(self, shelf: str, entry: SourceEntry, contact: str | None = None) -> Shelf:
        """Fetch `entry` of `shelf` again, removing nothing, and return the rebuilt shelf."""
        operations.add_source(
            self._root,
            entry.source,
            entry.origin,
            shelf,
            medium=None,
            scale=None,
            release=None,
            contact=contact,
            is_update=True,
        )
        return self.open_shelf(shelf)

    def create_shelf(self, name: str, medium: Medium, datasets: Sequence[Dataset]) -> Shelf:
        """Build the shelf `name` from only `datasets`, replacing any shelf of that name."""
        operations.create_shelf(self._root, name, medium, datasets)
        return self.open_shelf(name)

    def rebuild_shelf(self, name: str) -> Shelf:
        """Rebuild the shelf `name` from its stored sources, and return it."""
        operations.rebuild_shelf(
            self._get_directory(name), self._require_manifest(name).version, retrain=True
        )
        return self.open_shelf(name)

    def merge_overlay(self, name: str) -> None:
        """Add the overlay's records to the catalog of the shelf `name`, in a new build."""
        operations.merge_overlay(self._get_directory(name))

    def remove_source(
        self, source: str, shelf: str | None = None, path: Path | str | None = None
    ) -> str:
        """Remove `source` from the shelf that contains it, and return that shelf's name.

        `shelf` and `path` select one entry if the source was added more than once.
        """
        origins = (str(path), str(Path(path).expanduser().resolve())) if path else None
        matches = [
            (name, source_entry)
            for name in ([shelf] if shelf else self.list_names())
            for source_entry in self.get_source_entries(name)
            if source_entry.source == source.lower()
            and (not origins or source_entry.origin in origins)
        ]
        if not matches:
            source_description = f"{source} from {path}" if path else source
            message_prefix = f"The {shelf} shelf does not hold" if shelf else "No shelf holds"
            raise DocentError(f"{message_prefix} {source_description}. See: docent library list")
        if len(matches) > 1:
            suggested_options = " or ".join(
                shlex.join(["--shelf", shelf_name, "--from", entry.origin])
                for shelf_name, entry in matches
            )
            raise DocentError(
                f"{source} was added more than once. Say which, with {suggested_options}"
            )
        name, source_entry = matches[0]
        operations.remove_source(self._get_directory(name), source_entry)
        return name

    def has_embeddings(self) -> bool:
        """Return whether the sentence model is installed."""
        return embedding_model.is_model_installed(self._root)

    def add_embeddings(self, path: Path | str | None = None) -> None:
        """Install the sentence model from the clone at `path`, or from Hugging Face if it is None.

        Every built shelf is indexed now, and any other when it is built.
        """
        operations.add_embeddings(self._root, Path(path).expanduser() if path else None)

    def remove_embeddings(self) -> None:
        """Remove the sentence model. Raise `DocentError` if it is not installed."""
        if not self.has_embeddings():
            raise DocentError("No shelf holds embeddings. See: docent library list")
        operations.remove_embeddings(self._root)

    def clear_shelf(self, name: str) -> None:
        """Delete the shelf `name` or, if it is built in, reset it to its starter data."""
        operations.remove_source(self._get_directory(name), None)

    def _get_directory(self, name: str) -> Path:
        """Return the directory of the shelf `name`."""
        return get_shelf_directory(self._root, name)

    def _require_manifest(self, name: str) -> Manifest:
        """Return the manifest of the shelf `name`.

        Raise `DocentError` if there is no such shelf.
        """
        manifest = resolve_manifest(self._get_directory(name))
        if manifest is None:
            raise create_unknown_shelf_error(self._get_directory(name))
        return manifest

    def _open_current_build(self, name: str) -> Shelf:
        """Open the current build of the shelf `name`, retrying if it is replaced concurrently.

        A build is safe from cleanup only if it was still current after it was locked.
        """
        while True:
            version = self._require_manifest(name).version
            try:
                shelf = Shelf(self._get_directory(name) / BUILDS_DIRECTORY / version)
            except _READ_ERRORS:
                if self.get_version(name) == version:
                    raise
            else:
                if self.get_version(name) == version:
                    return shelf
