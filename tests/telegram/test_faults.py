"""Handling of Bot API errors and network failures."""

import pytest
from aiohttp import web

from docentbot.bot.dialogue.events import ChatIdChanged, ChatUnavailable
from docentbot.bot.dialogue.replies import Message, Poll
from docentbot.engine.domain.errors import DocentError
from tests.telegram.botapi import BotApiError
from tests.telegram.botapi.runner import wait_until

pytestmark = pytest.mark.usefixtures("stub_router", "bot")

RATE_LIMIT_ERROR = BotApiError(429, "Too Many Requests: retry after 1", retry_after=1)
BAD_GATEWAY_ERROR = BotApiError(502, "Bad Gateway")


async def test_retry_after_delays_only_the_affected_chat(telegram, ana, ben):
    telegram.inject_faults("sendMessage", RATE_LIMIT_ERROR)
    ana.send_message("one")
    ana.send_message("two")
    await wait_until(lambda: telegram.get_calls("sendMessage"))
    await ben.send_message("three")
    rejected_call, *successful_calls = telegram.get_calls("sendMessage")
    assert [call.parameters["text"] for call in successful_calls] == [
        "Heard three",
        "Heard one",
        "Heard two",
    ]
    assert successful_calls[1].time - rejected_call.time >= 1


async def test_reply_is_retried_when_delivery_is_uncertain(telegram, ana):
    telegram.inject_faults("sendMessage", BAD_GATEWAY_ERROR, "drop")
    await ana.send_message("hi")
    assert ana.chat.texts == ["Heard hi", "Heard hi"]


async def test_broadcasts_and_polls_are_not_retried_when_delivery_is_uncertain(
    stub_router, telegram, ana
):
    telegram.inject_faults("sendMessage", "drop")
    telegram.inject_faults("sendPoll", "drop")
    stub_router.set_next_replies(
        Message(None, "News", broadcast=True), Poll(None, "k", "Which?", ("A", "B"))
    )
    await ana.send_message("hi")
    assert sorted(ana.chat.texts) == ["News", "Which?"]


async def test_broadcast_is_retried_after_a_definite_failure(stub_router, telegram, ana, caplog):
    async def reply_during_outage(turn):
        await wait_until(lambda: not telegram.pending_updates)
        await telegram.stop()
        await wait_until(lambda: "ClientConnectorError" in caplog.text)
        return [Message(turn.chat, "News", broadcast=True)]

    stub_router.handler = reply_during_outage
    telegram.inject_faults("sendMessage", RATE_LIMIT_ERROR)
    action = ana.send_message("hi")
    await wait_until(lambda: "Sending a text again" in caplog.text)
    await telegram.start(telegram.port)
    assert (await action).text == "News"


async def test_timeout_is_treated_as_uncertain_delivery(
    stub_router, bot, telegram, ana, monkeypatch, caplog
):
    await bot.stop()
    monkeypatch.setattr("docentbot.bot.telegram.transport.READ_TIMEOUT_SECONDS", 0.5)
    await bot.start()
    telegram.inject_faults("sendMessage", "hang", "hang")
    stub_router.set_next_replies(Message(None, "Talk"), Message(None, "News", broadcast=True))
    await ana.send_message("hi")
    assert ana.chat.texts.count("News") == 1 < ana.chat.texts.count("Talk")
    assert "Timed out; it may have arrived" in caplog.text


async def test_expired_callback_query_is_still_processed(telegram, ana):
    await ana.send_message("hi")
    click = ana.click_button("OK")
    telegram.open_queries.clear()
    assert (await click).text == "Tapped ok"


@pytest.mark.parametrize(
    ("error", "expected_threads"),
    [
        (BotApiError(403, "Forbidden: bot was blocked by the user"), [None]),
        (BotApiError(403, "Forbidden: user is deactivated"), [None]),
        (BotApiError(403, "Forbidden: bot was kicked from the supergroup chat"), [None]),
        (BotApiError(403, "Forbidden: bot is not a member of the channel chat"), [None]),
        (BotApiError(400, "Bad Request: chat not found"), [None]),
        (BotApiError(400, "Bad Request: message thread not found"), [7]),
        (BotApiError(400, "Bad Request: TOPIC_CLOSED"), []),
        (BotApiError(400, "Bad Request: need administrator rights in the channel chat"), []),
        (BotApiError(400, "Bad Request: not enough rights to send text messages to the chat"), []),
    ],
)
async def test_only_permanent_errors_mark_the_chat_as_lost(
    stub_router, telegram, ana, error, expected_threads
):
    group = telegram.create_group(ana)
    telegram.inject_faults("sendMessage", error)
    await ana.send_message("/hi", group, thread=7)
    assert [
        event.chat.thread for event in stub_router.get_events(ChatUnavailable)
    ] == expected_threads
    assert len(telegram.get_calls("sendMessage")) == 1


async def test_reply_is_redirected_after_group_migration(stub_router, telegram, ana):
    group = telegram.create_group(ana, type="group")
    click = ana.click_button("OK", (await ana.send_message("/hi", group)).post)
    supergroup = telegram.upgrade_group(group, announce=False)
    await click
    assert supergroup.texts == ["Tapped ok"]
    assert [event.new_id for event in stub_router.get_events(ChatIdChanged)] == [
        f"tg:{supergroup.id}"
    ]


async def test_polling_recovers_from_errors_and_a_dropped_response(telegram, ana, caplog):
    conflict = BotApiError(409, "Conflict: terminated by other getUpdates request")
    telegram.inject_faults("getUpdates", conflict, "drop")
    ana.send_message("one")
    await wait_until(lambda: "Another program is using this bot's token" in caplog.text)
    await ana.send_message("two")
    assert ana.chat.texts == ["Heard one", "Heard two"]


async def test_revoked_token_stops_the_bot_with_instructions(bot, telegram, ana):
    telegram.token = "4242:another"
    with pytest.raises(DocentError, match="BotFather"):
        await ana.send_message("hi")
    assert bot.execute_sql("SELECT 1 FROM inbox WHERE payload NOT NULL") == []


async def test_polling_survives_malformed_results_and_error_pages(telegram, ana, caplog):
    results = ({"update_id": 1}, [{"update_id": 1}, None], [{}], [{"update_id": 2}], "text")
    responses = [web.json_response({"ok": True, "result": result}) for result in results]
    telegram.inject_faults("getUpdates", *responses, web.Response(status=404, text="<html>"))
    await ana.send_message("one")
    assert (await ana.send_message("two")).text == "Heard two"
    assert "HTTP 404" in caplog.text and "Traceback" not in caplog.text


async def test_error_page_does_not_mark_the_chat_as_lost(stub_router, telegram, ana):
    telegram.inject_faults("sendMessage", web.Response(status=403, text="<html>"))
    await ana.send_message("hi")
    assert stub_router.get_events(ChatUnavailable) == []


async def test_error_page_at_startup_is_not_a_rejected_token(bot, telegram):
    await bot.stop()
    telegram.inject_faults("getMe", web.Response(status=404, text="<html>"))
    with pytest.raises(DocentError, match=r"HTTP 404.*TELEGRAM_API_URL"):
        await bot.start()


async def test_direct_message_to_a_channel_is_ignored(stub_router, telegram, ana):
    group = telegram.create_group(ana)
    await ana.send_message("/hi", group, direct_messages_topic={"topic_id": ana.id})
    assert stub_router.events == group.posts == []
