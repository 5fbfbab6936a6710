"""A mistyped allow-list never serves everyone."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

from docentbot.bot.cli import app
from docentbot.bot.settings import Settings
from docentbot.bot.settings_check import check_settings
from docentbot.engine.domain.errors import DocentError


def get_serve_error():
    error = CliRunner().invoke(app, ["serve"]).exception
    assert isinstance(error, DocentError)
    return str(error)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("TELEGRAM_ALLOWED_CHATS=\n  12345678,\n  87654321\n", "line 2 cannot be parsed"),
        ('TELEGRAM_ALLOWED_CHATS="12345678", "87654321"\n', "line 1 cannot be parsed"),
        ("# Access\r\n\r\nTELEGRAM_ALLOWED_CHATS: 12345678\r\n", "line 3 cannot be parsed"),
        ("TELEGRAM_BOT_TOKEN 12345678:secret", "line 1 cannot be parsed"),
        ("TELEGRAM_ALLOWED_CHAT=12345678", "line 1: TELEGRAM_ALLOWED_CHAT is not a setting"),
        ("telegram-allowed-chats=12345678", "Did you mean TELEGRAM_ALLOWED_CHATS"),
        ("TELEGRAM_ALLOWED_CHATS=${UNDEFINED_NAME}", "is empty"),
        ("TELEGRAM_ALLOWED_CHATS=12345678\nTELEGRAM_ALLOWED_CHATS=2", "line 2 sets"),
        ("TELEGRAM_BOT_TOKEN=1:aTELEGRAM_ALLOWED_CHATS=12345678", "inside another value"),
    ],
)
def test_faulty_env_file_stops_serve_without_printing_values(content, expected):
    Path(".env").write_text(content, newline="")
    message = get_serve_error()
    assert expected in message and "12345678" not in message


@pytest.mark.parametrize(
    "name",
    [
        "TELEGRAM_ALOWED_CHATS",
        "TELEGRAM_ALLOWED_USERS",
        "TELEGRAM_WHITELIST",
        "ALLOWED_CHAT_IDS",
        "DOCENT_RATE_LIMIT",
        "DOCENT_HOEM",
    ],
)
def test_near_miss_in_the_environment_stops_serve(monkeypatch, name):
    monkeypatch.setenv(name, "12345678")
    assert f"{name} in the environment is not a setting" in get_serve_error()


def test_unrelated_variables_and_an_appended_token_are_accepted():
    names = ["DOCENT_CONTACT", "DOCENT_PORT", "DOTNET_HOME", "ALLOWED_HOSTS", "TELEGRAM_API_ID"]
    lines = ["TELEGRAM_BOT_TOKEN=", "TELEGRAM_BOT_TOKEN=1:a", "export TELEGRAM_ALLOWED_CHATS=1,-2"]
    Path(".env").write_text("\n".join([*lines, *(f"{name}=a@example.org" for name in names)]))
    check_settings(settings := Settings())
    assert settings.telegram_allowed_chats == {1, -2}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", "ok   Access: everyone is served"),
        ("TELEGRAM_ALLOWED_CHATS=1,2,-3", "people 2, groups and channels 1"),
        ("TELEGRAM_ALLOWED_CHAT=1", "FAIL Access: .env, line 1"),
    ],
)
def test_doctor_reports_who_is_served(monkeypatch, content, expected):
    monkeypatch.setattr("docentbot.bot.commands.doctor.configure_logging", lambda settings: None)
    Path(".env").write_text(content)
    assert expected in CliRunner().invoke(app, ["doctor"]).output


async def test_server_logs_who_is_served(bot, caplog):
    assert "everyone is served" in caplog.get_records("setup")[-1].getMessage()
