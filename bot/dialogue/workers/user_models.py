"""Per-user models, fitted in the background and cached until the user's ratings change."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass

from docentbot.bot.dialogue.workers.compute import ComputeService
from docentbot.engine.curator import Curator
from docentbot.engine.domain.errors import is_storage_error
from docentbot.engine.domain.items import Rating
from docentbot.engine.domain.profile import Profile
from docentbot.engine.ranking.user_model import UserModel
from docentbot.engine.storage.database import Database
from docentbot.engine.storage.user_models import StoredModel, load_stored_model, save_stored_model

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FitRequest:
    """The inputs for fitting one user's model on one shelf build."""

    user_id: str
    shelf: str
    curator: Curator
    fingerprint: str
    answers: Sequence[Rating]
    profile: Profile


class UserModelCache:
    """A database cache of user models, which are fitted in a worker process."""

    def __init__(self, database: Database, compute: ComputeService) -> None:
        self._database = database
        self._compute = compute
        self._pending_requests: dict[tuple[str, str], FitRequest] = {}
        self._fit_tasks: dict[tuple[str, str], asyncio.Task[None]] = {}
        # Background fits are submitted one at a time, so that a blocking fit waits for one at most.
        self._background_lock = asyncio.Lock()

    async def get_cached(self, request: FitRequest) -> UserModel | None:
        """Return the stored model, even if stale, and refit in the background when needed."""
        user_model, is_current = await self._load_model(request)
        key = request.user_id, request.shelf
        if not is_current:
            self._pending_requests[key] = request
            if key not in self._fit_tasks:
                self._fit_tasks[key] = asyncio.create_task(self._fit_in_background(key))
        return user_model

    async def get_or_fit(self, request: FitRequest) -> UserModel:
        """Return an up-to-date model for `request`, waiting for a fit if necessary."""
        user_model, is_current = await self._load_model(request)
        return user_model if user_model and is_current else await self._fit_model(request)

    def cancel_fits(self, user_id: str) -> None:
        """Cancel the background fits of `user_id`."""
        for key in [key for key in self._fit_tasks if key[0] == user_id]:
            self._pending_requests.pop(key, None)
            self._fit_tasks.pop(key).cancel()

    async def close(self) -> None:
        """Cancel all background fits and wait for their tasks to end."""
        for task in self._fit_tasks.values():
            task.cancel()
        await asyncio.gather(*self._fit_tasks.values(), return_exceptions=True)

    async def _load_model(self, request: FitRequest) -> tuple[UserModel | None, bool]:
        """Return the stored model, if any, and whether it matches `request.fingerprint`."""
        stored_model = await load_stored_model(
            self._database, request.user_id, request.shelf, request.curator.shelf.version
        )
        if stored_model is None:
            return None, False
        is_current = stored_model.fingerprint == request.fingerprint
        return UserModel.from_json(stored_model.document), is_current

    async def _fit_in_background(self, key: tuple[str, str]) -> None:
        """Fit the model for the pending request at `key`, logging any failure."""
        try:
            async with self._background_lock:
                await self._fit_model(self._pending_requests[key])
        except Exception as error:
            if is_storage_error(error):
                log.error("Cannot store a user model: %s", error)
            else:
                log.exception("Fitting a user model failed; recommendations continue without it")
        del self._pending_requests[key], self._fit_tasks[key]

    async def _fit_model(self, request: FitRequest) -> UserModel:
        """Fit the model for `request` in the worker, and store it if the user still exists."""
        curator = request.curator
        user_model = await self._compute.fit_user_model(curator, request.answers, request.profile)
        stored_model = StoredModel(user_model.to_json(), request.fingerprint)
        unit_of_work, version = self._database.create_unit_of_work(), curator.shelf.version
        save_stored_model(unit_of_work, request.user_id, request.shelf, version, stored_model)
        await unit_of_work.commit()
        return user_model
