"""Reports progress on stderr: a bar in a terminal, and otherwise one line per step."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, BinaryIO, cast

from rich import progress as bars
from rich.console import Console


class ProgressReporter:
    """Reports one step at a time. Without a `display`, it is silent."""

    def __init__(self, display: bars.Progress | None = None) -> None:
        self._display = bars.Progress(disable=True) if display is None else display
        self._prints_steps = display is not None and display.disable
        self._task_id = self._display.add_task("", visible=False)

    def start_step(self, description: str, total: int | None = None) -> None:
        """Replace the current step with one labeled `description`, of `total` units if known."""
        is_new = description != self._display.tasks[-1].description
        self._display.remove_task(self._task_id)
        self._task_id = self._display.add_task(description, total=total)
        if self._prints_steps and is_new:
            print(f"  {description}", file=sys.stderr)

    def resume_step(self, description: str, total: int) -> None:
        """Start the step `description` of `total` units, unless it is the current one."""
        if description != self._display.tasks[-1].description:
            self.start_step(description, total)

    def set_completed(self, completed: int) -> None:
        """Set the number of `completed` units of the current step."""
        self._display.update(self._task_id, completed=completed)

    def open_file(self, path: Path, description: str) -> BinaryIO:
        """Open `path`, and start a step labeled `description` that tracks the bytes read."""
        size = path.stat().st_size
        self.start_step(description, size)
        return self._display.open(path, "rb", total=size, task_id=self._task_id)

    def wrap_file(self, file: IO[bytes]) -> BinaryIO:
        """Return a wrapper of `file` that advances the current step as it is read."""
        return self._display.wrap_file(cast(BinaryIO, file), task_id=self._task_id)


@contextmanager
def show_progress(heading: str) -> Iterator[ProgressReporter]:
    """Print `heading`, and yield a reporter that writes to stderr."""
    print(heading, file=sys.stderr)
    console = Console(stderr=True)
    with bars.Progress(
        bars.TextColumn("  {task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_interactive,
    ) as display:
        yield ProgressReporter(display)
