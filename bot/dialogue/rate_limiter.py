"""Sliding-window rate limiting for incoming events, outgoing requests and look-ups."""

import time
from collections import deque
from collections.abc import Hashable


class RateLimiter:
    """Allows each key `limit` uses in any window of `window_seconds`."""

    def __init__(self, limit: int, window_seconds: float) -> None:
        self._limit = limit
        self._window_seconds = window_seconds
        # Ordered by last use, so that idle keys can be evicted from the front.
        self._timestamps: dict[Hashable, deque[float]] = {}

    def get_delay(self, key: Hashable, count: int = 1) -> float:
        """Return the seconds until `key` may have `count` more uses.

        A `count` above the limit is allowed once the window is empty.
        """
        timestamps = self._timestamps.get(key, ())
        excess = len(timestamps) + min(count, self._limit) - self._limit
        return (
            max(0, timestamps[excess - 1] + self._window_seconds - time.monotonic())
            if excess > 0
            else 0
        )

    def record_use(self, key: Hashable, count: int = 1) -> None:
        """Record `count` uses of `key`, and evict idle keys."""
        now = time.monotonic()
        timestamps = self._timestamps[key] = self._timestamps.pop(key, deque(maxlen=self._limit))
        timestamps.extend([now] * count)
        while (
            self._timestamps[oldest_key := next(iter(self._timestamps))][-1] + self._window_seconds
            < now
        ):
            del self._timestamps[oldest_key]

    def try_acquire(self, key: Hashable) -> bool:
        """Record one use of `key` if the limit allows it, and return whether it did."""
        if self.get_delay(key):
            return False
        self.record_use(key)
        return True
