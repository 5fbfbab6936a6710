"""`docent library`: adds, lists and removes the sources behind the shelves."""

import sys
from datetime import UTC, datetime
from typing import Annotated

import typer

from docentbot.bot.commands.background import start_adding_source
from docentbot.bot.dialogue.rendering import remove_unprintable
from docentbot.bot.settings import Settings
from docentbot.engine.catalog.manifest import BUILT_IN_SHELVES, SourceEntry
from docentbot.engine.catalog.shelf import Shelf
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.domain.items import Medium
from docentbot.engine.ingest.shelf_manager import ShelfManager
lazy from docentbot.engine.ingest.embedding_model import (
    EMBEDDINGS_NAME,
    MODEL_MEGABYTES,
    MODEL_REPOSITORY,
)
lazy from docentbot.engine.ingest.live.crawl import Crawler
lazy from docentbot.engine.ingest.sources import SOURCES, get_source
lazy from docentbot.engine.ingest.sources.base import Source

RECOMMENDED_SOURCES = ("movietweetings", "wikipedia")
LIVE_SOURCES = ("wikidata", "openlibrary")
_EMBEDDINGS_DESCRIPTION = "A sentence model that matches requests to titles by meaning"
_OFFER_MARKER_FILE = "first-download-offered"
_INTERRUPTED_MESSAGE = "Stopped. The shelf still works; run the same command again to finish."

app = typer.Typer(no_args_is_help=True, help="Add, update, list and remove the shelves' sources.")


YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]


@app.command()
def add(
    source: Annotated[str, typer.Argument(help="One of those that `docent library list` shows.")],
    place: Annotated[
        str | None,
        typer.Option("--from", metavar="PATH", help="A folder, archive, file or web address."),
    ] = None,
    shelf: Annotated[str | None, typer.Option(help="A new name makes a new shelf.")] = None,
    medium: Annotated[Medium | None, typer.Option(help="What a new shelf holds.")] = None,
    scale: Annotated[str | None, typer.Option(help="Your ratings' range, such as 1-10.")] = None,
    release: Annotated[str | None, typer.Option(help="Such as ml-latest-small.")] = None,
    yes: YesOption = False,
) -> None:
    """Download a source, or read it from your own files, and rebuild its shelf."""
    if source.lower() == EMBEDDINGS_NAME:
        _reject_options(shelf=shelf, medium=medium, scale=scale, release=release)
        _add_embeddings(place, is_confirmed=yes)
        return
    selected_source, settings = _load_source(source), Settings()
    if place is None:
        _print_lines(_format_download_notice(selected_source, release, settings.docent_contact))
        if _is_interactive() and not yes:
            typer.confirm("Download it?", default=True, abort=True)
    elif selected_source.releases or selected_source.refreshable:
        _print_lines(f"Terms: {selected_source.license_terms}")
    shelf_manager = ShelfManager(settings.docent_home)
    try:
        built_shelf = shelf_manager.add_source(
            source,
            place,
            shelf,
            medium=medium,
            scale=scale,
            release=release,
            contact=settings.docent_contact,
        )
    except KeyboardInterrupt:
        raise DocentError(_INTERRUPTED_MESSAGE) from None
    *previous_entries, new_entry = shelf_manager.get_source_entries(built_shelf.name)
    _print_lines(
        f"Added {new_entry.source}: {_format_contents(new_entry)}.",
        *_list_warnings(new_entry),
        _format_shelf_summary(built_shelf),
    )
    for source_entry in previous_entries:
        if (
            source_entry.source == new_entry.source
            and source_entry.title_count
            and new_entry.title_count
        ):
            _print_lines(
                f"It still holds the titles from {source_entry.origin}. To take those off:",
                f"  docent library remove csv --shelf {built_shelf.name} "
                f'--from "{source_entry.origin}"',
            )


@app.command()
def update(
    due: Annotated[
        bool, typer.Option("--due", help="Only sources that are a week old or unfinished.")
    ] = False,
) -> None:
    """Refresh the sources that can be refreshed. No title is removed."""
    settings = Settings()
    shelf_manager = ShelfManager(settings.docent_home)
    entries = shelf_manager.list_refreshable_entries(datetime.now(UTC).date() if due else None)
    if not entries and not due:
        names = ", ".join(sorted(source.name for source in SOURCES if source.refreshable))
        _print_lines(f"Nothing to update. These can be, once they are downloaded: {names}.")
    failures = []
    for name, source_entry in entries:
        try:
            shelf = shelf_manager.update_source(name, source_entry, settings.docent_contact)
        except DocentError as error:
            failures.append(f"Could not update {source_entry.source}. {error}")
        except KeyboardInterrupt:
            raise DocentError(_INTERRUPTED_MESSAGE) from None
        else:
            _print_lines(f"Updated {source_entry.source}. {_format_shelf_summary(shelf)}")
    if failures:
        raise DocentError("\n".join(failures))


@app.command("list")
def list_shelves() -> None:
    """Show each shelf's sources, and the sources that can be added."""
    shelf_manager = ShelfManager(Settings().docent_home)
    for name in shelf_manager.list_names():
        version = shelf_manager.get_version(name)
        _print_lines(
            _format_shelf_summary(shelf_manager.open_shelf(name))
            if version
            else f"The {name} shelf is built on first use."
        )
        if name in BUILT_IN_SHELVES:
            _print_lines(f"  {'starter':<16} comes with Docent")
        for source_entry in shelf_manager.get_source_entries(name):
            _print_lines(f"  {source_entry.source:<16} {_format_contents(source_entry)}")
            _print_lines(f"  {'':<16} added {source_entry.added_date} from {source_entry.origin}")
    if shelf_manager.has_embeddings():
        _print_lines("Every shelf uses:", f"  {EMBEDDINGS_NAME:<16} {MODEL_REPOSITORY}")
    _print_lines("", "Sources for `docent library add`:")
    for source in sorted(SOURCES, key=lambda source: source.name):
        size = "live" if isinstance(source.read, Crawler) else "needs --from"
        if source.releases:
            size = _format_size(source.get_release().size_megabytes)
        _print_lines(f"  {source.name:<16} {source.description} ({size})")
    size = _format_size(MODEL_MEGABYTES)
    _print_lines(f"  {EMBEDDINGS_NAME:<16} {_EMBEDDINGS_DESCRIPTION} ({size})")


@app.command()
def remove(
    source: Annotated[str | None, typer.Argument(help="Leave out to remove a whole shelf.")] = None,
    shelf: Annotated[str | None, typer.Option(help="The shelf that holds it.")] = None,
    place: Annotated[
        str | None, typer.Option("--from", metavar="PATH", help="Where it was added from.")
    ] = None,
    yes: YesOption = False,
) -> None:
    """Take a source off its shelf. People's own ratings are kept."""
    shelf_manager = ShelfManager(Settings().docent_home)
    try:
        if source and source.lower() == EMBEDDINGS_NAME:
            _reject_options(**{"shelf": shelf, "from": place})
            shelf_manager.remove_embeddings()
            _print_lines("Removed embeddings.")
            return
        if source:
            name = shelf_manager.remove_source(source, shelf, place)
        elif shelf and not place:
            name, source_count = shelf.lower(), len(shelf_manager.get_source_entries(shelf))
            if not yes:
                typer.confirm(
                    f"Remove {_format_count(source_count, 'source')} from {name}?", abort=True
                )
            shelf_manager.clear_shelf(name)
        else:
            raise DocentError("Name a source to remove, or a whole shelf with --shelf.")
    except KeyboardInterrupt:
        raise DocentError(_INTERRUPTED_MESSAGE) from None
    shelf_exists = name in shelf_manager.list_names()
    _print_lines(
        f"Removed. {_format_shelf_summary(shelf_manager.open_shelf(name))}"
        if shelf_exists
        else f"Removed the {name} shelf."
    )


@app.command()
def rebuild(shelf: Annotated[str | None, typer.Option(help="Only this shelf.")] = None) -> None:
    """Build the shelves again from what they hold. The original files are not needed."""
    shelf_manager = ShelfManager(Settings().docent_home)
    for name in [shelf] if shelf else shelf_manager.list_names():
        _print_lines(_format_shelf_summary(shelf_manager.rebuild_shelf(name)))


def offer_first_download(settings: Settings) -> None:
    """Offer once, in a terminal, to download `RECOMMENDED_SOURCES` and `LIVE_SOURCES`."""
    marker_path = settings.docent_home / _OFFER_MARKER_FILE
    shelf_manager = ShelfManager(settings.docent_home)
    if not _is_interactive() or marker_path.exists() or shelf_manager.get_source_entries("films"):
        return
    marker_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    marker_path.touch(mode=0o600)
    _offer_recommended_sources(shelf_manager)
    _offer_live_sources(settings)


def _add_embeddings(path: str | None, *, is_confirmed: bool) -> None:
    """Install the sentence model from `path`, or download it, asking unless `is_confirmed`."""
    if path is None:
        _print_lines(
            f"{EMBEDDINGS_NAME}: {_EMBEDDINGS_DESCRIPTION}.",
            f"  Size: {_format_size(MODEL_MEGABYTES)}, from Hugging Face ({MODEL_REPOSITORY})",
            "  Time: up to a minute for every thousand titles",
            "  Terms: Apache 2.0",
        )
        if _is_interactive() and not is_confirmed:
            typer.confirm("Download it?", default=True, abort=True)
    try:
        ShelfManager(Settings().docent_home).add_embeddings(path)
    except KeyboardInterrupt:
        raise DocentError(_INTERRUPTED_MESSAGE) from None
    _print_lines("Added embeddings. Every shelf uses them.")


def _reject_options(**options: str | None) -> None:
    """Raise `DocentError` if one of `options`, which do not apply to embeddings, has a value."""
    for name, value in options.items():
        if value:
            raise DocentError(f"All shelves share the embeddings. Leave out --{name}.")


def _offer_live_sources(settings: Settings) -> None:
    """Offer to add `LIVE_SOURCES` in background processes, with `settings`."""
    _print_lines("Two live sources bring the shelves up to today, while you chat.", "")
    for name in LIVE_SOURCES:
        _print_lines(_format_download_notice(_load_source(name), None, settings.docent_contact), "")
    try:
        is_accepted = typer.confirm("Fetch them in the background?", default=False)
    except typer.Abort:
        is_accepted = False
    if not is_accepted:
        _print_lines("To add them later:", *(f"  docent library add {n}" for n in LIVE_SOURCES), "")
        return
    for name in LIVE_SOURCES:
        log_path = settings.docent_home / f"{name}.log"
        start_adding_source(settings.docent_home, log_path, name)
        _print_lines(f"Fetching {name}, also after you leave. Its log is {log_path}")


def _offer_recommended_sources(shelf_manager: ShelfManager) -> None:
    """Offer to add `RECOMMENDED_SOURCES` with `shelf_manager`. A failure counts as declining."""
    _print_lines("Docent works as it is, but two downloads make it better.", "")
    _print_lines(
        *(_format_download_notice(_load_source(name), None) + "\n" for name in RECOMMENDED_SOURCES)
    )
    pending_sources = list(RECOMMENDED_SOURCES)
    try:
        if typer.confirm("Download them now?", default=False):
            while pending_sources:
                shelf_manager.add_source(pending_sources[0])
                pending_sources.pop(0)
    except DocentError as error:
        _print_lines(str(error))
    except typer.Abort, KeyboardInterrupt:
        _print_lines("")
    if pending_sources:
        _print_lines("Going on without. To add them later:")
        _print_lines(*(f"  docent library add {name}" for name in pending_sources), "")


def _load_source(name: str) -> Source:
    """Return the source called `name`."""
    return get_source(name)


def _is_interactive() -> bool:
    """Return whether stdin and stdout are both terminals."""
    return sys.stdin.isatty() and sys.stdout.isatty()


def _print_lines(*lines: str) -> None:
    """Print `lines` without control characters."""
    typer.echo(remove_unprintable("\n".join(lines)))


def _format_download_notice(
    source: Source, release_name: str | None, contact: str | None = None
) -> str:
    """Return the description, size and terms of the release `release_name` of `source`.

    A live source has a duration instead of a size, which depends on `contact`.
    """
    if isinstance(source.read, Crawler):
        duration = _format_crawl_duration(source.read, contact)
        if not contact and duration != (shorter := _format_crawl_duration(source.read, "set")):
            duration += f"\n        With your email address in DOCENT_CONTACT: {shorter}"
        return (
            f"{source.name}: {source.description}.\n  Time: {duration}\n"
            "        The shelf is usable meanwhile, and the same command resumes it.\n"
            f"  Terms: {source.license_terms}"
        )
    release = source.get_release(release_name)
    label = (
        f"{source.name}: {source.description}." if release is source.get_release() else release.name
    )
    return (
        f"{label}\n  Size: {_format_size(release.size_megabytes)}\n  Terms: {source.license_terms}"
    )


def _format_crawl_duration(crawler: Crawler, contact: str | None) -> str:
    """Return how long `crawler` takes with `contact`."""
    titles, details = (
        f"{seconds / 3600:.0f} hours" if seconds >= 5400 else f"{seconds / 60:.0f} minutes"
        for seconds in crawler.estimate_seconds(contact)
    )
    return f"about {titles}" + (
        f", then {details} for the articles" if crawler.fetch_details else ""
    )


def _format_size(megabytes: int) -> str:
    """Return `megabytes` as an approximate size in MB or GB."""
    return f"about {megabytes / 1000:.1f} GB" if megabytes >= 1000 else f"about {megabytes} MB"


def _format_shelf_summary(shelf: Shelf) -> str:
    """Return a sentence with the item, rating and rater counts of `shelf`."""
    ratings = _format_count(len(shelf.rating_matrix.items), "rating")
    raters = _format_count(len(shelf.rating_matrix), "rater")
    rating_summary = f"{ratings} by {raters}" if len(shelf.rating_matrix) else "no ratings"
    return (
        f"The {shelf.name} shelf has {_format_count(len(shelf.catalog), shelf.medium)} "
        f"and {rating_summary}."
    )


def _format_contents(source_entry: SourceEntry) -> str:
    """Return the nonzero title, rating and review counts of `source_entry`."""
    counts = {
        "title": source_entry.title_count,
        "rating": source_entry.rating_count,
        "review": source_entry.review_count,
    }
    return (
        ", ".join(_format_count(count, noun) for noun, count in counts.items() if count)
        or "nothing in use"
    )


def _list_warnings(source_entry: SourceEntry) -> list[str]:
    """Return a warning for each part of `source_entry` that the shelf does not use."""
    unmatched_counts = {
        "rating": source_entry.unmatched_rating_count,
        "review": source_entry.unmatched_review_count,
    }
    warnings = [
        f"Set aside {_format_count(count, noun)} of titles that are not on the shelf."
        for noun, count in unmatched_counts.items()
        if count
    ]
    if source_entry.overlapping:
        warnings.append("Its ratings are not used: a larger source has the same site's members.")
    return [*source_entry.warnings.splitlines(), *warnings]


def _format_count(count: int, noun: str) -> str:
    """Return `count` followed by `noun`, pluralized if needed."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
