"""Cooperative cancellation of blocking work that runs in a thread."""

from concurrent.futures import CancelledError
from contextvars import ContextVar
from threading import Event

cancellation_event: ContextVar[Event | None] = ContextVar("cancellation_event", default=None)
"""The event that is set when the caller no longer awaits the current thread's result."""


def raise_if_cancelled() -> None:
    """Raise `CancelledError` if `cancellation_event` is set. Long loops call this on each pass."""
    if (event := cancellation_event.get()) and event.is_set():
        raise CancelledError
