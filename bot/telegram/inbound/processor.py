"""Processing of an event by the dialogue, with its effects and replies in one transaction."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import count

from telegram.constants import FileSizeLimit
from telegram.error import BadRequest, TelegramError

from docentbot.bot.dialogue.dialogue import Dialogue
from docentbot.bot.dialogue.events import ButtonClick, FileUpload
from docentbot.bot.dialogue.replies import Reply
from docentbot.bot.telegram.api import BotApi, compute_retry_delay
from docentbot.bot.telegram.envelope import EventEnvelope
from docentbot.bot.telegram.inbound.access import render_notice
from docentbot.bot.telegram.outbound.outbox import Outbox, QueuedRequest
from docentbot.engine.domain.errors import is_storage_error
from docentbot.engine.storage.database import Database, UnitOfWork

MAX_UPLOAD_MEGABYTES = FileSizeLimit.FILESIZE_DOWNLOAD // 1_000_000
_MAX_UPLOAD_BYTES = MAX_UPLOAD_MEGABYTES * 2**20

log = logging.getLogger(__name__)

MarkHandled = Callable[[UnitOfWork], None]
"""Records in the given unit of work that the event has been handled."""

_MAX_ATTEMPTS = 3
_MAX_CONCURRENT_DOWNLOADS = 4
_CALLBACK_TIMEOUT_SECONDS = 5.0


class FileTooLargeError(Exception):
    """An uploaded file exceeds `MAX_UPLOAD_MEGABYTES`."""

    pass


async def download_upload(api: BotApi, upload: FileUpload, file_id: str) -> FileUpload:
    """Return `upload` with the content of the Telegram file `file_id`."""
    try:
        file = await api.get_file(file_id)
    except BadRequest as error:
        if "too big" in error.message.lower():
            raise FileTooLargeError from error
        raise
    # A self-hosted Bot API server does not enforce the size limit.
    if (file.file_size or 0) > _MAX_UPLOAD_BYTES:
        raise FileTooLargeError
    return replace(upload, content=bytes(await file.download_as_bytearray()))


class UpdateProcessor:
    """Runs events through the dialogue, retries failures and queues the replies."""

    def __init__(self, api: BotApi, database: Database, dialogue: Dialogue, outbox: Outbox) -> None:
        self._api = api
        self._database = database
        self._dialogue = dialogue
        self._outbox = outbox
        self._download_semaphore = asyncio.Semaphore(_MAX_CONCURRENT_DOWNLOADS)
        self._pending_callbacks: dict[str | None, float] = {}
        self.discarded_count = 0

    async def apply_event(
        self, envelope: EventEnvelope, mark_handled: MarkHandled | None = None
    ) -> list[Reply]:
        """Handle `envelope` once and return its replies. On an exception, nothing is committed."""
        queued_requests: list[QueuedRequest] = []

        def enqueue_replies(unit_of_work: UnitOfWork, replies: list[Reply]) -> None:
            """Mark the event as handled and queue `replies` in `unit_of_work`."""
            if mark_handled:
                mark_handled(unit_of_work)
            queued_requests.extend(self._outbox.enqueue(unit_of_work, envelope, replies))

        if envelope.file_id and isinstance(envelope.event, FileUpload):
            # A user holds one slot: files come only from private chats, which `Inbox` serializes.
            async with self._download_semaphore:
                upload = await download_upload(self._api, envelope.event, envelope.file_id)
                replies = await self._dialogue.handle_event(upload, enqueue_replies)
        else:
            replies = await self._dialogue.handle_event(envelope.event, enqueue_replies)
        self._outbox.dispatch(queued_requests)
        return replies

    def track_callback(self, envelope: EventEnvelope) -> None:
        """Record the arrival time of a button click, which may queue behind earlier updates."""
        if isinstance(envelope.event, ButtonClick):
            self._pending_callbacks[envelope.query_id] = time.monotonic()

    async def answer_overdue_callbacks(self) -> None:
        """Answer the callback queries that have been pending for `_CALLBACK_TIMEOUT_SECONDS`.

        Telegram accepts an answer for only a few seconds. The clicks are still processed
        afterwards.
        """
        cutoff = time.monotonic() - _CALLBACK_TIMEOUT_SECONDS
        overdue_ids = [
            query_id
            for query_id, received_at in self._pending_callbacks.items()
            if query_id and received_at < cutoff
        ]
        for query_id in overdue_ids:
            del self._pending_callbacks[query_id]
        await asyncio.gather(
            *map(self._api.answer_callback_query, overdue_ids), return_exceptions=True
        )

    async def process_event(self, envelope: EventEnvelope, mark_handled: MarkHandled) -> None:
        """Apply `envelope` with retries; after `_MAX_ATTEMPTS` failures, reject it with
        a notice.
        """
        event_type = type(envelope.event).__name__
        for attempt in count(1):
            try:
                await self.apply_event(envelope, mark_handled)
                break
            except FileTooLargeError:
                await self.reject_event(
                    envelope, mark_handled, "file_too_big", megabytes=MAX_UPLOAD_MEGABYTES
                )
                break
            except Exception as error:
                # A full disk or locked database is not caused by the update, so retry indefinitely.
                if is_storage_error(error):
                    log.error("Cannot write to the database: %s", error)
                elif attempt >= _MAX_ATTEMPTS:
                    log.exception("Discarding a %s event after %d attempts", event_type, attempt)
                    self.discarded_count += 1
                    is_download_error = envelope.file_id and isinstance(error, TelegramError)
                    await self.reject_event(
                        envelope,
                        mark_handled,
                        "file_unavailable" if is_download_error else "failed",
                    )
                    break
                await asyncio.sleep(compute_retry_delay(error, attempt))
        self._pending_callbacks.pop(envelope.query_id, None)

    async def reject_event(
        self,
        envelope: EventEnvelope,
        mark_handled: MarkHandled,
        template_name: str,
        **context: object,
    ) -> None:
        """Mark `envelope` as handled without applying it, and send the notice `template_name`."""
        unit_of_work = self._database.create_unit_of_work()
        mark_handled(unit_of_work)
        queued_requests = self._outbox.enqueue(
            unit_of_work, envelope, render_notice(envelope.event, template_name, **context)
        )
        await unit_of_work.commit()
        self._outbox.dispatch(queued_requests)
