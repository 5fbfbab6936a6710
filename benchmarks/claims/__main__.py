"""python -m benchmarks.claims HOME SHELF [--claim NAME]... [--seed N] [--people N]"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from rich.console import Console

from benchmarks.claims import ablation, curation, discovery, following, movie_night, quotations
from benchmarks.claims.context import EvaluationContext
from docentbot.engine.curator import Curator
from docentbot.engine.evaluation.split import (
    MAX_TEST_USERS,
    build_training_shelf,
    sample_test_users,
)
from docentbot.engine.ingest.shelf_manager import ShelfManager

CLAIMS = {
    "curation": curation.measure_curation,
    "following": following.measure_following,
    "ablation": ablation.measure_ablation,
    "discovery": discovery.measure_discovery,
    "movie-night": movie_night.measure_group_picks,
    "quotations": quotations.measure_quotations,
}


def main(
    home: Path,
    shelf: str,
    claim: Annotated[list[str] | None, typer.Option(help=", ".join(CLAIMS))] = None,
    seed: int = 0,
    people: int = MAX_TEST_USERS,
) -> None:
    """Test the papers' claims, or some of them, on a shelf with ratings."""
    if unknown_names := set(claim or ()) - set(CLAIMS):
        raise typer.BadParameter(f"There is no claim named {unknown_names.pop()}.")
    full_shelf, console = ShelfManager(home).open_shelf(shelf), Console(width=120)
    test_users = sample_test_users(full_shelf, seed, people)
    console.print(f"{shelf}: {len(test_users)} test users, seed {seed}")
    with TemporaryDirectory() as temp_directory:
        curator = Curator(
            build_training_shelf(full_shelf, test_users, Path(temp_directory) / "shelf")
        )
        context = EvaluationContext(curator, test_users, seed)
        for name in claim or CLAIMS:
            for table in CLAIMS[name](context):
                console.print("", table)


if __name__ == "__main__":
    typer.run(main)
