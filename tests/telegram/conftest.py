"""Fixtures for the Telegram adapter: a fake server, fake users and a stub router."""

import inspect
import logging
from dataclasses import replace

import pytest

from docentbot.bot.dialogue.events import ButtonClick, TextMessage, Timer
from docentbot.bot.dialogue.replies import Button, Message
from docentbot.bot.dialogue.timers import claim_timer
from tests.telegram.botapi import FakeTelegramServer
from tests.telegram.botapi.runner import BotRunner

OK_KEYBOARD = ((Button("OK", "ok"),),)


class StubRouter:
    """Replaces the routers so that a test can send any reply. It echoes by default."""

    def __init__(self):
        self.events = []
        self.handler = self.echo_event

    def echo_event(self, turn):
        """Return a reply that repeats the text or callback data of the event in `turn`."""
        match turn.event:
            case TextMessage(text=text):
                return [Message(turn.chat, f"Heard {text}", OK_KEYBOARD)]
            case ButtonClick(data=data):
                return [Message(turn.chat, f"Tapped {data}", OK_KEYBOARD, in_place=True)]
        return []

    def set_next_replies(self, *replies):
        """Answer the next event with `replies`. A chat of None means the event's chat."""

        def reply_once(turn):
            self.handler = self.echo_event
            return [
                reply if getattr(reply, "chat", True) else replace(reply, chat=turn.chat)
                for reply in replies
            ]

        self.handler = reply_once

    def get_events(self, event_type):
        """Return the received events that are instances of `event_type`."""
        return [event for event in self.events if isinstance(event, event_type)]

    async def route_event(self, routers, turn):
        """Record the event in `turn` and add the replies that `handler` returns."""
        await turn.set_shelf("films")
        if isinstance(turn.event, Timer) and not await claim_timer(
            turn.unit_of_work, turn.event, turn.now
        ):
            return
        self.events.append(turn.event)
        replies = self.handler(turn)
        turn.replies += await replies if inspect.isawaitable(replies) else replies


@pytest.fixture
def stub_router(monkeypatch):
    """Return a `StubRouter` that replaces the dialogue's routing function."""
    stub_router = StubRouter()
    monkeypatch.setattr("docentbot.bot.dialogue.dialogue.dispatch_event", stub_router.route_event)
    return stub_router


@pytest.fixture
async def telegram():
    """Yield a running fake Bot API server."""
    async with FakeTelegramServer() as telegram:
        yield telegram


@pytest.fixture
async def bot_runner(telegram, home, monkeypatch, caplog):
    """Yield a runner whose bot has not been started."""
    monkeypatch.setattr("docentbot.bot.telegram.server.TICK_SECONDS", 0.05)
    caplog.set_level(logging.INFO, "docentbot")
    bot_runner = BotRunner(telegram, home)
    yield bot_runner
    await bot_runner.stop()


@pytest.fixture
async def bot(bot_runner):
    """Return a runner whose bot is running in this process."""
    await bot_runner.start()
    return bot_runner


@pytest.fixture
def ana(telegram):
    """Return the Telegram user Ana."""
    return telegram.create_user("Ana")


@pytest.fixture
def ben(telegram):
    """Return the Telegram user Ben."""
    return telegram.create_user("Ben")
