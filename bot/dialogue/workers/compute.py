"""The service that runs blocking calls, and decides between a thread and a process."""

import asyncio
from collections.abc import Callable, Sequence
from threading import Event

from docentbot.bot.dialogue.workers.inference import InferenceExecutor, Task, run_in_worker
from docentbot.bot.dialogue.workers.process import WorkerProcess
from docentbot.engine.curator import Curator
from docentbot.engine.domain.cancellation import cancellation_event
from docentbot.engine.domain.items import Rating
from docentbot.engine.domain.profile import Profile
from docentbot.engine.ranking.user_model import UserModel


class ComputeService:
    """Runs blocking calls off the event loop, and owns the worker processes."""

    def __init__(self) -> None:
        self._inference_executor = InferenceExecutor()
        # Fits and charts run at the lowest CPU priority, so that they do not delay other turns.
        self._low_priority_worker = WorkerProcess(niceness=19)

    async def run[**P, T](
        self, function: Callable[P, T], /, *arguments: P.args, **keyword_arguments: P.kwargs
    ) -> T:
        """Return the result of `function`, which may read and modify the caller's objects.

        If the caller is canceled, `function` stops at its next `raise_if_cancelled`.
        """
        with cancellation_event.set(event := Event()):
            try:
                return await asyncio.to_thread(function, *arguments, **keyword_arguments)
            finally:
                event.set()

    async def query_curator[**P, T](
        self,
        query: Task[P, T],
        curator: Curator,
        /,
        *arguments: P.args,
        **keyword_arguments: P.kwargs,
    ) -> T:
        """Return the result of `query` on `curator`, using a second process under load.

        `query` must have no side effects, and it and its arguments must be picklable.
        """
        return await self._inference_executor.run(query, curator, *arguments, **keyword_arguments)

    async def fit_user_model(
        self, curator: Curator, answers: Sequence[Rating], profile: Profile
    ) -> UserModel:
        """Return the model that `curator` fits to `answers` and `profile`."""
        return await run_in_worker(
            self._low_priority_worker, Curator.fit_user_model, curator, answers, profile=profile
        )

    async def render_chart[*Ts](self, render: Callable[[*Ts], bytes], *arguments: *Ts) -> bytes:
        """Return the image `render(*arguments)`. `render` and `arguments` must be picklable."""
        return await self._low_priority_worker.run(render, *arguments)

    def close(self) -> None:
        """Stop the worker processes."""
        self._low_priority_worker.close()
        self._inference_executor.close()
