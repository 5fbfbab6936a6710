"""Ordering, durability and data retention of the inbox and the outbox."""

import asyncio
import sqlite3

import pytest

from docentbot.bot.dialogue.actions import Action
from docentbot.bot.dialogue.events import Chat, TextMessage, Timer
from docentbot.bot.dialogue.replies import Message, Poll
from docentbot.bot.dialogue.timers import set_timer
from docentbot.bot.settings import Settings
from docentbot.bot.telegram.adapter import handle_and_send
from tests.telegram.botapi import BotApiError
from tests.telegram.botapi.runner import wait_until

pytestmark = pytest.mark.usefixtures("stub_router")


@pytest.fixture
def zero_grace_period(monkeypatch):
    """Set the shutdown grace period to zero."""
    monkeypatch.setattr("docentbot.bot.telegram.adapter._SHUTDOWN_TIMEOUT_SECONDS", 0)


def block_on_text(stub_router, text):
    """Block turns whose message is `text` until the returned event is set."""
    release_event = asyncio.Event()

    async def handle_turn(turn):
        if getattr(turn.event, "text", None) == text:
            await release_event.wait()
        return stub_router.echo_event(turn)

    stub_router.handler = handle_turn
    return release_event


async def test_slow_turn_blocks_only_its_own_chat(stub_router, bot, ana, ben):
    release_event = block_on_text(stub_router, "slow")
    for text in ("slow", "second", "third"):
        ana.send_message(text)
    ben.send_message("quick")
    await wait_until(lambda: ben.chat.texts)
    assert ana.chat.texts == []
    release_event.set()
    await bot.wait_until_idle()
    assert ana.chat.texts == ["Heard slow", "Heard second", "Heard third"]


async def test_queued_callback_query_is_acknowledged_early(
    stub_router, bot, telegram, ana, monkeypatch
):
    monkeypatch.setattr("docentbot.bot.telegram.inbound.processor._CALLBACK_TIMEOUT_SECONDS", 0)
    await ana.send_message("hi")
    release_event = block_on_text(stub_router, "slow")
    ana.send_message("slow")
    click = ana.click_button("OK")
    await wait_until(lambda: click.query_id in telegram.answers)
    release_event.set()
    assert (await click).text == "Heard slow\nTapped ok"


async def test_redelivered_update_is_processed_once(bot, telegram, ana):
    update = (await ana.send_message("once")).update
    await bot.stop()
    telegram.enqueue_update(update)
    await bot.start()
    await ana.send_message("more")
    assert ana.chat.texts == ["Heard once", "Heard more"]


async def test_lower_update_ids_are_accepted_after_restart(bot, telegram, ana):
    await ana.send_message("before")
    await bot.stop()
    telegram.next_update_id = 7
    await bot.start()
    assert (await ana.send_message("after")).text == "Heard after"


async def test_acknowledged_unprocessed_updates_resume_after_restart(
    stub_router, bot, zero_grace_period, telegram, ana
):
    await ana.send_message("hi")
    release_event = block_on_text(stub_router, "slow")
    ana.send_message("slow")
    ana.upload_file("a.csv", b"title")
    ana.click_button("OK")
    await wait_until(lambda: not telegram.pending_updates)
    await bot.stop()
    release_event.set()
    await bot.start()
    await bot.wait_until_idle()
    assert ana.chat.texts == ["Tapped ok", "Heard slow"]
    assert stub_router.events[-2].content == b"title"


async def test_only_replies_are_resent_after_a_crash(
    stub_router, bot, zero_grace_period, telegram, ana, ben
):
    telegram.inject_faults("sendMessage", "hang", "hang")
    telegram.inject_faults("sendPoll", "hang")
    stub_router.set_next_replies(
        Message(None, "Talk"),
        Message(None, "News", broadcast=True),
        Message(None, "More news", broadcast=True),
        Poll(Chat(f"tg:{telegram.create_group(ben).id}", "group"), "k", "Which?", ("A", "B")),
    )
    ana.send_message("hi")
    await wait_until(lambda: len(ana.chat.posts) == 2 and telegram.get_calls("sendPoll"))
    await bot.stop()
    await bot.start()
    await bot.wait_until_idle()
    assert sorted(ana.chat.texts) == ["More news", "News", "Talk", "Talk"]
    assert len(telegram.get_calls("sendPoll")) == 1


async def test_failing_update_rolls_back_and_does_not_block_the_queue(stub_router, bot, ana):
    def handle_turn(turn):
        if turn.event.text == "poison":
            set_timer(turn.unit_of_work, turn.chat, "key", 1e12, Action("verb", "films"))
            raise KeyError(turn.event.text)
        return stub_router.echo_event(turn)

    stub_router.handler = handle_turn
    ana.send_message("poison")
    await ana.send_message("next")
    assert "went wrong" in ana.chat.texts[0]
    assert ana.chat.texts[1:] == ["Heard next"]
    assert bot.execute_sql("SELECT * FROM alarms") == []


async def test_update_that_repeatedly_crashes_the_process_is_abandoned(
    stub_router, bot, zero_grace_period, ana
):
    block_on_text(stub_router, "fatal")
    ana.send_message("fatal")
    for attempt_count in range(1, 7):
        await wait_until(
            lambda attempt_count=attempt_count: len(stub_router.events) == attempt_count
        )
        await bot.stop()
        await bot.start()
    await bot.wait_until_idle()
    assert "went wrong" in ana.chat.texts[0]


async def test_turn_is_retried_while_the_disk_is_full(stub_router, bot, ana):
    disk_full_error = sqlite3.OperationalError("database or disk is full")
    disk_full_error.sqlite_errorname = "SQLITE_FULL"

    def handle_turn(turn):
        if len(stub_router.events) <= 3:
            raise disk_full_error
        return stub_router.echo_event(turn)

    stub_router.handler = handle_turn
    assert (await ana.send_message("hi")).text == "Heard hi"


async def test_update_that_cannot_be_stored_is_not_acknowledged(bot, telegram, ana, caplog):
    bot.execute_sql(
        "CREATE TRIGGER fault BEFORE INSERT ON inbox BEGIN SELECT RAISE(FAIL, 'worn'); END"
    )
    action = ana.send_message("hi")
    await wait_until(lambda: caplog.text.count("Cannot store updates") > 1)
    assert telegram.pending_updates
    bot.execute_sql("DROP TRIGGER fault")
    assert (await action).text == "Heard hi"


async def test_throttled_broadcasts_do_not_delay_replies(stub_router, bot_runner, telegram, ana):
    channels = [
        telegram.create_group(ana, type="channel", bot_status="administrator") for _ in range(25)
    ]
    await bot_runner.start(telegram_pacing=True)
    posts = (
        Message(Chat(f"tg:{channel.id}", "channel"), "News", broadcast=True) for channel in channels
    )
    stub_router.set_next_replies(*posts, Message(None, "Talk"))
    await ana.send_message("hi")
    calls = telegram.get_calls("sendMessage")
    assert [call.parameters["text"] for call in calls[21:]] == ["News"] * 5
    assert calls[-1].time - calls[0].time > 0.5


async def test_processed_message_text_is_erased_from_database_files(bot, ana):
    await ana.send_message("a very private remark")
    glob_files = bot.home.glob
    await wait_until(
        lambda: all(b"private remark" not in path.read_bytes() for path in glob_files("*-wal"))
    )
    await bot.stop()
    assert b"private remark" not in (bot.home / "people.sqlite3").read_bytes()


async def test_timers_fire_once_and_a_failing_timer_is_retained(stub_router, bot, ana):
    def handle_turn(turn):
        if isinstance(turn.event, TextMessage):
            for due, key in enumerate(["broken", "sound"]):
                set_timer(turn.unit_of_work, turn.chat, key, due, Action("verb", "films"))
            return []
        assert turn.event.key == "sound"
        return [Message(turn.chat, "It is time", broadcast=True)]

    stub_router.handler = handle_turn
    ana.send_message("hi")
    await wait_until(lambda: ana.chat.posts)
    await bot.wait_until_idle()
    assert [timer.key for timer in stub_router.get_events(Timer)][:2] == ["broken", "sound"]
    assert (ana.chat.texts, bot.execute_sql("SELECT key FROM alarms")) == (
        ["It is time"],
        [("broken",)],
    )


@pytest.mark.parametrize("is_running", [True, False])
async def test_another_process_can_send_posts(bot_runner, telegram, ana, is_running):
    channel = telegram.create_group(ana, type="channel", bot_status="administrator")
    if is_running:
        await bot_runner.start()
    event = TextMessage(Chat(f"tg:{channel.id}", "channel"), None, "news")
    outcome = await handle_and_send(Settings(**bot_runner.settings), event)
    await bot_runner.wait_until_idle()
    assert (channel.texts, outcome.is_queued) == (["Heard news"], is_running)


async def test_standalone_sender_reports_permanent_failures(stub_router, bot_runner, telegram, ana):
    channel = telegram.create_group(ana, type="channel", bot_status="kicked")
    event = TextMessage(Chat(f"tg:{channel.id}", "channel"), None, "news")
    outcome = await handle_and_send(Settings(**bot_runner.settings), event)
    assert outcome.failures == ("Forbidden: bot was kicked from the channel chat",)
    assert type(stub_router.events[-1]).__name__ == "ChatUnavailable"


async def test_pending_edits_in_a_group_are_coalesced(bot, telegram, ana):
    post = (await ana.send_message("/hi", telegram.create_group(ana))).post
    telegram.inject_faults("editMessageText", BotApiError(429, "Too Many Requests", retry_after=1))
    for number in range(10):
        ana.click_button(post=post, data=str(number))
    await bot.wait_until_idle()
    assert post.text == "Tapped 9"
    assert len(telegram.get_calls("editMessageText")) < 10
