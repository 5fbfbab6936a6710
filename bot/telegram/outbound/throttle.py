"""Throttling to Telegram's rate limits, with replies prioritized over broadcasts."""

import asyncio
import time

from docentbot.bot.dialogue.rate_limiter import RateLimiter
from docentbot.bot.telegram.outbound.api_requests import AlbumContent, ApiRequest

# Telegram measures arrival times, so windows have a 5% margin for network jitter.
_PADDED_SECOND = 1.05
_GLOBAL_KEY = "all"


class SendThrottle:
    """Delays requests to satisfy the global, per-chat, per-group and broadcast rate limits."""

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled
        self._global_limiter = RateLimiter(30, _PADDED_SECOND)
        self._broadcast_limiter = RateLimiter(20, _PADDED_SECOND)
        self._chat_limiter = RateLimiter(3, 3 * _PADDED_SECOND)
        self._group_limiter = RateLimiter(20, 60 * _PADDED_SECOND)
        self._global_lock = asyncio.Lock()
        self._broadcast_lock = asyncio.Lock()
        self._broadcast_resume_time = 0.0

    def pause_broadcasts(self, seconds: float) -> None:
        """Pause all broadcasts for `seconds`, because HTTP 429 does not say which limit was
        exceeded.
        """
        self._broadcast_resume_time = max(self._broadcast_resume_time, time.monotonic() + seconds)

    async def acquire(self, request: ApiRequest) -> None:
        """Wait until `request` may be sent, and count it against the limits."""
        if request.is_query_answer or not self._enabled:
            return
        chat_id, limiters = request.chat.id, self._get_chat_limiters(request)
        message_count = (
            len(request.content.posters) if isinstance(request.content, AlbumContent) else 1
        )

        def get_chat_delay() -> float:
            """Return the seconds until all of the chat's limiters allow the request."""
            return max(
                (limiter.get_delay(chat_id, message_count) for limiter in limiters), default=0
            )

        while True:
            await asyncio.sleep(get_chat_delay())
            await (
                self._acquire_broadcast(message_count)
                if request.broadcast
                else self._acquire_global(message_count)
            )
            # The chat's other queue may have sent a message during the wait.
            if not get_chat_delay():
                break
        for limiter in limiters:
            limiter.record_use(chat_id, message_count)

    def _get_chat_limiters(self, request: ApiRequest) -> tuple[RateLimiter, ...]:
        """Return the per-chat limiters that apply to `request`."""
        if request.chat.kind != "private":
            return self._chat_limiter, self._group_limiter
        # An edit adds no message, and the user's click rate already limits it.
        return () if request.edited_message_id else (self._chat_limiter,)

    async def _acquire_global(self, message_count: int) -> None:
        """Wait in FIFO order until the global limit allows `message_count` messages."""
        async with self._global_lock:
            await asyncio.sleep(self._global_limiter.get_delay(_GLOBAL_KEY, message_count))
            self._global_limiter.record_use(_GLOBAL_KEY, message_count)

    async def _acquire_broadcast(self, message_count: int) -> None:
        """Wait until the broadcast and global limits allow `message_count` messages.

        Broadcasts contend for the global lock one at a time, and leave a third of the rate for
        replies.
        """
        async with self._broadcast_lock:
            await asyncio.sleep(self._broadcast_limiter.get_delay(_GLOBAL_KEY, message_count))
            while (pause_seconds := self._broadcast_resume_time - time.monotonic()) > 0:
                await asyncio.sleep(pause_seconds)
            await self._acquire_global(message_count)
            self._broadcast_limiter.record_use(_GLOBAL_KEY, message_count)
