"""The durable queue of outgoing requests."""

import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pydantic import ConfigDict, TypeAdapter
from telegram.error import RetryAfter

from docentbot.bot.dialogue.events import Event
from docentbot.bot.dialogue.replies import Reply
from docentbot.bot.telegram.api import compute_retry_delay
from docentbot.bot.telegram.envelope import EventEnvelope
from docentbot.bot.telegram.outbound.api_requests import ApiRequest, build_requests
from docentbot.bot.telegram.outbound.delivery import UNDELIVERED_ERRORS, deliver_request
from docentbot.bot.telegram.outbound.sender import ApiSender
from docentbot.bot.telegram.outbound.throttle import SendThrottle
from docentbot.bot.telegram.queues import (
    KeyedQueue,
    commit_statement,
    generate_timestamps,
    wait_until,
)
from docentbot.engine.storage.database import Database, UnitOfWork

log = logging.getLogger(__name__)

_RECHECK_AGE_NANOSECONDS = 500_000_000
_SET_STATE_SQL = "UPDATE outbox SET state = ? WHERE id = ?"
# Wrapped in a tuple because a `TypeAdapter` for a dataclass accepts no config.
_PAYLOAD_ADAPTER = TypeAdapter(
    tuple[ApiRequest], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
)


class QueuedRequest(NamedTuple):
    """A request with the id of its outbox row."""

    row_id: int
    request: ApiRequest


class Outbox:
    """Stores requests and sends them in order within each chat.

    Any process may call `enqueue`. The other methods require the sending lock.
    """

    def __init__(
        self,
        database: Database,
        sender: ApiSender,
        throttle: SendThrottle,
        report_event: Callable[[Event], Awaitable[None]],
    ) -> None:
        self._database = database
        self._sender = sender
        self._throttle = throttle
        self._report_event = report_event
        self._row_ids = generate_timestamps()
        self._reply_queue: KeyedQueue[QueuedRequest] = KeyedQueue(self._deliver_request)
        self._broadcast_queue: KeyedQueue[QueuedRequest] = KeyedQueue(self._deliver_request)
        self._finished_ids: list[int] = []
        self._is_sending = False
        self._in_flight_count = 0
        self.sent_count = 0
        self.failure_counts: Counter[str] = Counter()

    def __len__(self) -> int:
        return len(self._reply_queue) + len(self._broadcast_queue)

    def enqueue(
        self, unit_of_work: UnitOfWork, envelope: EventEnvelope, replies: Sequence[Reply]
    ) -> list[QueuedRequest]:
        """Write the requests for `replies` to `envelope` in `unit_of_work`.

        Pass the result to `dispatch` after the commit.
        """
        queued_requests = [
            QueuedRequest(next(self._row_ids), request)
            for request in build_requests(envelope, replies)
        ]
        state = "taken" if self._is_sending else "waiting"
        for row_id, request in queued_requests:
            unit_of_work.queue_write(
                "INSERT INTO outbox VALUES (?, ?, ?, ?, ?)",
                (
                    row_id,
                    request.chat.id,
                    envelope.user_id,
                    state,
                    _PAYLOAD_ADAPTER.dump_json((request,)).decode(),
                ),
            )
        return queued_requests

    def dispatch(self, queued_requests: Iterable[QueuedRequest]) -> None:
        """Schedule `queued_requests` for delivery, if this process is the sender."""
        for queued_request in queued_requests if self._is_sending else ():
            queue = self._broadcast_queue if queued_request.request.broadcast else self._reply_queue
            queue.enqueue(
                queued_request.row_id
                if queued_request.request.is_query_answer
                else queued_request.request.chat.id,
                queued_request,
            )

    async def start(self) -> None:
        """Become the sender, and resume the requests that the previous sender left."""
        if uncertain_rows := await self._database.fetch_rows(
            "SELECT id FROM outbox WHERE state = 'sending'"
        ):
            log.warning("Not resending %d posts that may have arrived already", len(uncertain_rows))
        unit_of_work = self._database.create_unit_of_work()
        unit_of_work.queue_write("DELETE FROM outbox WHERE state = 'sending'")
        unit_of_work.queue_write("UPDATE outbox SET state = 'waiting'")
        await unit_of_work.commit()
        self._is_sending = True
        await self.claim_waiting()

    async def claim_waiting(self) -> None:
        """Claim and dispatch the requests that other processes have queued."""
        unit_of_work, queued_requests = self._database.create_unit_of_work(), []
        for row_id, chat_id, payload in await unit_of_work.fetch_rows(
            "SELECT id, chat, payload FROM outbox WHERE state = 'waiting' ORDER BY id"
        ):
            unit_of_work.queue_write(_SET_STATE_SQL, ("taken", row_id))
            (request,) = _PAYLOAD_ADAPTER.validate_json(payload)
            queued_requests.append(
                QueuedRequest(row_id, replace(request, chat=replace(request.chat, id=chat_id)))
            )
        await unit_of_work.commit()
        self.dispatch(queued_requests)

    async def stop(self, timeout_seconds: float) -> None:
        """Wait up to `timeout_seconds` for replies and in-flight calls. The rest stays stored."""
        await wait_until(lambda: not self._reply_queue, timeout_seconds / 2)
        await wait_until(lambda: not self._in_flight_count, timeout_seconds / 2)
        await self._broadcast_queue.cancel_workers()
        await self._reply_queue.cancel_workers()
        await self.delete_finished()

    async def delete_finished(self) -> None:
        """Delete the rows of the requests that were delivered or abandoned."""
        unit_of_work, finished_ids = self._database.create_unit_of_work(), self._finished_ids
        self._finished_ids = []
        for row_id in finished_ids:
            unit_of_work.queue_write("DELETE FROM outbox WHERE id = ?", (row_id,))
        try:
            await unit_of_work.commit()
        except BaseException:
            self._finished_ids += finished_ids
            raise

    async def _deliver_request(self, queued_request: QueuedRequest) -> None:
        """Deliver `queued_request` unless it is superseded, and record the result."""
        row_id, request = queued_request
        if not self._is_superseded(request):
            if failure := await deliver_request(
                request, partial(self._attempt_send, row_id), self._report_event
            ):
                log.warning(
                    "Gave up a %s to a %s chat: %s",
                    request.content.kind,
                    request.chat.kind,
                    failure,
                )
                self.failure_counts[failure] += 1
            elif not request.is_query_answer:
                self.sent_count += 1
        self._finished_ids.append(row_id)
        # A duplicate query answer is harmless, so its deletion can be batched with a later commit.
        if not request.is_query_answer:
            await self.delete_finished()

    def _is_superseded(self, request: ApiRequest) -> bool:
        """Return whether a later queued edit of the same message makes `request` redundant.

        A group is limited to 20 sends per minute, so only the last edit is sent.
        """
        if request.chat.kind == "private" or not request.edited_message_id:
            return False
        pending_requests = self._reply_queue.get_pending_jobs(request.chat.id)
        return any(
            queued_request.request.edited_message_id == request.edited_message_id
            for queued_request in pending_requests
        )

    async def _attempt_send(self, row_id: int, request: ApiRequest) -> None:
        """Wait for the throttle, then send `request` unless the row `row_id` has been deleted."""
        await self._throttle.acquire(request)
        if await self._is_deleted(row_id):
            return
        self._in_flight_count += 1
        try:
            await (
                self._send_at_most_once(row_id, request)
                if request.is_at_most_once
                else self._sender.send_request(request)
            )
        except RetryAfter as error:
            self._throttle.pause_broadcasts(compute_retry_delay(error, 1))
            raise
        finally:
            self._in_flight_count -= 1

    async def _is_deleted(self, row_id: int) -> bool:
        """Return whether /forget deleted the row `row_id` while it was queued."""
        if time.time_ns() - row_id < _RECHECK_AGE_NANOSECONDS:
            return False
        return not await self._database.fetch_rows("SELECT 1 FROM outbox WHERE id = ?", (row_id,))

    async def _send_at_most_once(self, row_id: int, request: ApiRequest) -> None:
        """Mark the row `row_id` as "sending" and send `request`, so that a restart cannot repeat
        it.
        """
        await commit_statement(self._database, _SET_STATE_SQL, ("sending", row_id))
        try:
            await self._sender.send_request(request)
        except UNDELIVERED_ERRORS:
            await commit_statement(self._database, _SET_STATE_SQL, ("taken", row_id))
            raise
