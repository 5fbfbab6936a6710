"""The types with which a source declares its metadata, releases and parser."""

from collections.abc import Callable
from dataclasses import dataclass, field

from docentbot.engine.domain.dataset import Dataset
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.domain.items import Medium
from docentbot.engine.ingest.live.crawl import Crawler
from docentbot.engine.ingest.ratings import RatingScale
from docentbot.engine.ingest.source_files import SourceFiles


@dataclass(frozen=True, slots=True)
class SourceOptions:
    """The operator's options for parsing their own files."""

    scale: RatingScale = field(default_factory=RatingScale)


@dataclass(frozen=True, slots=True)
class Release:
    """One downloadable version of a source."""

    urls: tuple[str, ...]
    size_megabytes: int
    name: str = "latest"


@dataclass(frozen=True, slots=True)
class Source:
    """A data source: its metadata, its releases and the function that parses its files."""

    name: str
    medium: Medium | None
    description: str
    license_terms: str
    read: Callable[[SourceFiles, SourceOptions], Dataset] | Crawler
    """The parser of its files or, for a live source, its crawler."""
    releases: tuple[Release, ...] = ()
    """The first is the default. If there are none, the operator supplies the files."""
    repeatable: bool = False
    """True if a shelf may contain it once per origin; otherwise adding it again replaces it."""
    refreshable: bool = False
    """True if the publisher updates it, so that `library update` fetches it again."""
    optional_files: tuple[str, ...] = ()
    """The files of a release that a mirror may lack."""

    def get_release(self, name: str | None = None) -> Release:
        """Return the release called `name`, or the default one if `name` is None."""
        if not self.releases:
            raise DocentError(f"{self.name} is read from files of your own. Name them with --from.")
        for release in self.releases:
            if name in (None, release.name):
                return release
        names = ", ".join(release.name for release in self.releases)
        raise DocentError(f"{self.name} has no release called {name}. Choose from {names}.")
