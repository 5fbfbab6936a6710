"""Settings, the allowlist, the rate limit, the webhook secret and log redaction."""

import io
import logging
import socket
from pathlib import Path

import aiohttp
import pytest

from docentbot.bot.settings import Settings
from docentbot.bot.telegram.logs import RedactingFormatter
from docentbot.engine.domain.errors import DocentError
from tests.telegram.botapi import TOKEN
from tests.telegram.botapi.runner import wait_until

pytestmark = pytest.mark.usefixtures("stub_router")

ENV_EXAMPLE_PATH = Path(__file__).parents[2] / ".env.example"


def find_free_port():
    """Return an unused loopback port."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def make_webhook_settings(port, secret="s3cret"):
    """Return the settings for a loopback webhook on `port` with `secret`."""
    settings = {
        "telegram_webhook_url": f"http://127.0.0.1:{port}/in",
        "telegram_webhook_port": port,
    }
    return settings | {"telegram_webhook_secret": secret}


def test_env_example_lists_every_setting_and_loads():
    text = ENV_EXAMPLE_PATH.read_text()
    assert all(f"{name.upper()}=" in text for name in Settings.model_fields)
    Path(".env").write_text(text.replace("\n#T", "\nT"), encoding="utf-8-sig", newline="\r\n")
    assert Settings().telegram_allowed_chats == {12345678, -1001234567890}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TELEGRAM_ALLOWED_CHATS", "@ana"),
        ("TELEGRAM_ALLOWED_CHATS", ","),
        ("TELEGRAM_RATE_LIMIT", "lots"),
        ("TELEGRAM_API_URL", "127.0.0.1:8081"),
        ("TELEGRAM_API_URL", "http://127.0.0.1:80811"),
    ],
)
def test_invalid_setting_error_names_the_variable(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(DocentError, match=name):
        Settings()


@pytest.mark.parametrize("token", [None, "4242:wrong", "paste your token here"])
async def test_missing_or_invalid_token_error_gives_setup_instructions(bot_runner, token):
    with pytest.raises(DocentError, match="BotFather") as exc_info:
        await bot_runner.start(telegram_bot_token=token)
    assert str(token) not in str(exc_info.value)


async def test_unusable_home_directory_is_reported(bot_runner):
    Path("file").touch()
    with pytest.raises(DocentError, match="Check DOCENT_HOME"):
        await bot_runner.start(docent_home="file")


async def test_unreachable_server_is_reported(bot_runner, telegram):
    await telegram.stop()
    with pytest.raises(DocentError, match="Cannot reach the Bot API"):
        await bot_runner.start()


async def test_only_allowlisted_chats_are_served(stub_router, bot_runner, telegram, ana, ben):
    allowed_group, unlisted_group = telegram.create_group(ana, ben), telegram.create_group(ana, ben)
    await bot_runner.start(telegram_allowed_chats=f"{ana.id}, {allowed_group.id}")
    assert (await ana.send_message("hi")).text == "Heard hi"
    assert (await ben.send_message("/hi", allowed_group)).text == "Heard /hi"
    assert str(ben.id) in (await ben.send_message("hi")).text
    assert not (await ben.send_message("hello?")).posts
    assert str(ben.id) in (await ben.click_button(post=ben.chat.posts[0], data="ok")).answer
    assert (await ben.search_inline("heat")).answer == []
    assert str(unlisted_group.id) in (await ana.send_message("/hi", unlisted_group)).text
    assert len(stub_router.events) == 2


async def test_rate_limit_drops_excess_messages_with_one_warning(stub_router, bot_runner, ana, ben):
    await bot_runner.start(telegram_rate_limit=5)
    for number in range(30):
        ana.send_message(str(number))
    assert (await ben.send_message("hi")).text == "Heard hi"
    assert len(stub_router.events) == len(ana.chat.posts) == 6
    assert "Give me a minute" in (await ana.click_button("OK")).answer


async def test_webhook_requires_a_secret(bot_runner):
    with pytest.raises(DocentError, match="TELEGRAM_WEBHOOK_SECRET"):
        await bot_runner.start(**make_webhook_settings(find_free_port(), secret=None))


async def test_webhook_port_in_use_is_reported(bot_runner, telegram):
    with pytest.raises(DocentError, match="Cannot listen"):
        await bot_runner.start(**make_webhook_settings(telegram.port))
        await wait_until(lambda: bot_runner.task.done())
        await bot_runner.wait_until_idle()


async def test_webhook_validates_requests_and_deduplicates_updates(bot_runner, telegram, ana):
    await bot_runner.start(**make_webhook_settings(find_free_port()))
    update = (await ana.send_message("hi")).update
    forged_update = update | {"update_id": 9}
    async with aiohttp.ClientSession() as session:

        async def post_to_webhook(secret, **body):
            headers = {"X-Telegram-Bot-Api-Secret-Token": secret} if secret else {}
            async with session.post(telegram.webhook, headers=headers, **body) as response:
                return response.status

        assert [
            await post_to_webhook(secret, json=forged_update) for secret in (None, "wrong", "é")
        ] == [403] * 3
        assert await post_to_webhook("s3cret", data="{") == 400
        assert await post_to_webhook("s3cret", data=io.BytesIO(bytes(2**20 + 1))) == 413
        assert await post_to_webhook("s3cret", json=[]) == 200
        assert await post_to_webhook("s3cret", json=update) == 200
    await bot_runner.stop()
    ana.send_message("while you were out")
    await bot_runner.start()
    await bot_runner.wait_until_idle()
    assert ana.chat.texts == ["Heard hi", "Heard while you were out"]


async def test_webhook_acknowledges_only_stored_updates(bot_runner, telegram, ana, caplog):
    await bot_runner.start(**make_webhook_settings(find_free_port()))
    bot_runner.execute_sql(
        "CREATE TRIGGER fault BEFORE INSERT ON inbox BEGIN SELECT RAISE(FAIL, 'worn'); END"
    )
    action = ana.send_message("hi")
    await wait_until(lambda: "worn" in caplog.text)
    assert telegram.pending_updates
    bot_runner.execute_sql("DROP TRIGGER fault")
    assert (await action).text == "Heard hi"


async def test_log_contains_no_message_text_or_token(stub_router, bot, ana, caplog):
    stub_router.handler = lambda turn: {}[turn.event.text]
    await ana.send_message("a private remark")
    logging.getLogger("aiohttp").error("POST /bot%s/getMe", TOKEN)
    log = "\n".join(map(RedactingFormatter([TOKEN]).format, caplog.records))
    assert all(expected in log for expected in ("Discarding", "KeyError", "conftest.py"))
    assert not any(secret in log for secret in ("private remark", TOKEN, str(ana.id)))
