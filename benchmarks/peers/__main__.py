"""python -m benchmarks.peers HOME SHELF SETTINGS [--part NAME]... [--seed N]

Requires the `peers` extra. SETTINGS is a JSON file of the peers' tuned hyperparameters, such as
those in benchmarks/peers/tuned/. If it does not exist, the peers are tuned first, which is slow.
"""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from threadpoolctl import threadpool_limits

from benchmarks.peers import quality, timing
from benchmarks.peers.dataset import create_split
from benchmarks.peers.tuning import load_or_tune_settings
from docentbot.engine.ingest.shelf_manager import ShelfManager

BENCHMARKS = {
    "ranking": quality.compare_ndcg,
    "stars": quality.compare_rmse,
    "ranking-time": timing.compare_ranking_time,
    "training-time": timing.compare_training_time,
}


def main(
    home: Path,
    shelf: str,
    settings: Path,
    part: Annotated[list[str] | None, typer.Option(help=", ".join(BENCHMARKS))] = None,
    seed: int = 0,
) -> None:
    """Compare the docent with its peers on a shelf with ratings, each on one thread."""
    if unknown_names := set(part or ()) - set(BENCHMARKS):
        raise typer.BadParameter(f"There is no part named {unknown_names.pop()}.")
    full_shelf, console = ShelfManager(home).open_shelf(shelf), Console(width=120)
    with threadpool_limits(1):
        tuned_settings = load_or_tune_settings(full_shelf, settings)
        with create_split(full_shelf, seed) as split:
            console.print(f"{shelf}: {len(split.test_users)} test users, seed {seed}")
            for name in part or BENCHMARKS:
                console.print("", BENCHMARKS[name](split, tuned_settings))


if __name__ == "__main__":
    typer.run(main)
