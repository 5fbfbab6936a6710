"""The real routers and CLI commands, end to end against the fake server."""

import sqlite3
import stat
from contextlib import closing
from io import BytesIO
from itertools import islice
from zipfile import ZipFile

import pytest

from benchmarks.serving.kills import run_crash_test
from docentbot.bot.commands.backup import backup, restore
from docentbot.engine.catalog.manifest import MANIFEST_FILENAME
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.ingest.shelf_manager import ShelfManager
from tests.telegram.botapi import TOKEN, BotApiError
from tests.telegram.botapi.runner import wait_until

RATINGS_SQL = "SELECT title, stars FROM entries WHERE stars NOT NULL ORDER BY title"


async def test_serve_runs_from_first_message_to_sigterm(bot_runner, telegram, ana):
    await bot_runner.spawn_server()
    assert {"start", "picks", "forget"} <= set(telegram.menus["all_private_chats"])
    assert "tweeters" not in telegram.menus["all_group_chats"]
    question = (await ana.send_message("/interview")).post
    assert (await ana.click_button("5")).post is question
    await ana.send_message("/rate Fargo 1996 4")

    status, output = await bot_runner.run_command("serve")
    assert (status, "already running" in output) == (1, True)
    status, output = await bot_runner.run_command("doctor")
    assert (status, "@docent_test_bot" in output, "ratings 2" in output) == (0, True, True)

    assert await bot_runner.run_command("backup") == (
        0,
        f"Backed up to {next(bot_runner.home.glob('backups/*'))}\n",
    )
    status, output = await bot_runner.run_command("chat", stdin="/rate Alien 1979 3\n")
    assert (status, bot_runner.execute_sql(RATINGS_SQL).count(("Alien", 3))) == (0, 1)

    files = [file for file in bot_runner.home.iterdir() if file.is_file()]
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}
    assert await bot_runner.stop() == 0
    log = bot_runner.log_path.read_text()
    assert "Serving @docent_test_bot" in log
    assert not any(word in log for word in (TOKEN, "Fargo", "Traceback"))


async def test_sigkill_causes_no_lost_or_duplicated_updates(bot_runner):
    counts = await run_crash_test(bot_runner, kill_count=3, user_count=30, seed=0)
    faults = ("updates lost", "updates applied twice", "ratings wrong or missing", "replies lost")
    assert counts["updates"] > 30
    assert [counts[fault] for fault in faults] == [0, 0, 0, 0]


async def test_serve_reports_a_rejected_token_without_printing_it(bot_runner):
    status, output = await bot_runner.run_command("serve", telegram_bot_token="4242:revoked")
    assert (status, "@BotFather" in output) == (1, True)
    assert "revoked" not in output and "Traceback" not in output


async def test_uploaded_history_produces_a_chart_and_an_export(bot, film_curator, ana):
    rows = [f'"{film.title}",{film.year},4' for film in islice(film_curator.catalog, 12)]
    preview = (
        await ana.upload_file("mine.csv", "\n".join(["Name,Year,Rating", *rows]).encode())
    ).post
    await ana.click_button(preview.labels[0], preview)
    assert len(bot.execute_sql(RATINGS_SQL)) == 12

    chart = (await ana.send_message("/taste")).posts[0]
    assert (chart.kind, chart.file[1][:4]) == ("photo", b"\x89PNG")

    export = (await ana.send_message("/export")).posts[0]
    with ZipFile(BytesIO(export.file[1])) as archive:
        text = b"".join(map(archive.read, archive.namelist())).decode()
    assert export.kind == "document"
    assert all(title in text for title, _ in bot.execute_sql(RATINGS_SQL))


async def test_commands_and_buttons_cause_no_api_errors(bot, telegram, ana):
    """Each command and the first button of its response pass validation on the first attempt."""
    await ana.send_message("/start")
    for title in ("Heat 1995", "Fargo 1996", "Alien 1979"):
        await ana.send_message(f"/rate {title} 5")
    for command in ("/help", "/picks", "/ratings", "/why Casino", "/tweeters", "/books", "/picks"):
        post = (await ana.send_message(command)).posts[-1]
        if post.buttons:
            await ana.click_button(post.labels[0], post)
    assert (await ana.send_content(sticker={"file_id": "s"})).text
    assert [call.error for call in telegram.calls if call.error] == []
    assert not any("went wrong" in text for text in ana.chat.texts)


async def test_forget_removes_user_data_from_database_files(bot, telegram):
    user = telegram.create_user("Zedekiah")
    await user.send_message("/rate Heat 1995 5")
    question = (await user.send_message("/forget")).post
    assert (await user.click_button(question.labels[0])).text
    identifiers = (str(user.id).encode(), b"Zedekiah")
    wal_path = bot.home / "people.sqlite3-wal"
    await wait_until(
        lambda: not bot.execute_sql("SELECT * FROM outbox") and not wal_path.stat().st_size
    )
    assert not any(
        identifier in (bot.home / "people.sqlite3").read_bytes() for identifier in identifiers
    )


async def test_forget_clears_queued_replies(bot, telegram, ana):
    question = (await ana.send_message("/forget")).post
    telegram.inject_faults("sendMessage", BotApiError(429, "Too Many Requests", retry_after=1))
    ana.send_message("/rate Heat 1995 5")
    pending_sql = "SELECT 1 FROM outbox WHERE payload LIKE '%Heat%'"
    await wait_until(lambda: bot.execute_sql(pending_sql))
    await ana.click_button(question.labels[0], question)
    assert not bot.execute_sql(pending_sql) and not bot.execute_sql(RATINGS_SQL)
    assert not any("Heat" in text for text in ana.chat.texts)


async def test_shelf_added_while_serving_is_available(bot, ana, tmp_path):
    (tmp_path / "ours.csv").write_text("id,title,year\n1,Harbour Lights,1971\n2,Tide,1980\n")
    await ana.send_message("/start")
    arguments = (
        "library",
        "add",
        "csv",
        "--from",
        "ours.csv",
        "--shelf",
        "archive",
        "--medium",
        "film",
    )
    status, output = await bot.run_command(*arguments)
    assert status == 0, output
    await ana.send_message("/archive")
    assert "Harbour Lights" in (await ana.send_message("/picks")).text

    (tmp_path / "more.csv").write_text("id,title,year\n3,Low Water,1990\n")
    ShelfManager(bot.home).add_source("csv", tmp_path / "more.csv", "archive")
    assert "Low Water" in (await ana.send_message("/picks")).text


async def test_startup_repairs_shelves_and_skips_unrepairable_ones(
    bot_runner, ana, tmp_path, caplog
):
    (tmp_path / "ours.csv").write_text("id,title,year\n1,Harbour Lights,1971\n")
    shelf_manager = ShelfManager(bot_runner.home)
    damaged_shelf = shelf_manager.add_source("csv", tmp_path / "ours.csv", "archive", medium="film")
    (damaged_shelf.directory / "community" / "starts.npy").unlink()
    shelf_manager.add_source("csv", tmp_path / "ours.csv", "ruin", medium="film")
    for path in bot_runner.home.glob(f"shelves/ruin/{MANIFEST_FILENAME}*"):
        path.write_text("{")
    await bot_runner.start()
    assert shelf_manager.get_version("archive") != damaged_shelf.version
    assert "The ruin shelf cannot be opened" in caplog.text
    assert "1 of about" in (await ana.send_message("/interview")).post.text


async def test_backup_created_while_serving_can_be_restored(bot, ana, tmp_path):
    backup_path = tmp_path / "copy.sqlite3"
    await ana.send_message("/rate Heat 1995 5")
    backup(backup_path)
    await ana.send_message("/rate Fargo 1996 4")
    assert stat.S_IMODE(backup_path.stat().st_mode) == 0o600
    with closing(sqlite3.connect(backup_path)) as database:
        assert database.execute("SELECT * FROM inbox").fetchall() == []
    with pytest.raises(DocentError, match="already exists"):
        backup(backup_path)
    with pytest.raises(DocentError, match="already running"):
        restore(backup_path)

    await bot.stop()
    restore(backup_path)
    await bot.start()
    ratings_text = (await ana.send_message("/ratings")).text
    assert "Heat" in ratings_text and "Fargo" not in ratings_text

    await bot.stop()
    restore(next(bot.home.glob("backups/before-restore-*")))
    assert bot.execute_sql(RATINGS_SQL) == [("Fargo", 4), ("Heat", 5)]


async def test_backup_creates_its_output_directory(bot, ana, tmp_path):
    await ana.send_message("/rate Heat 1995 5")
    backup(f"{tmp_path}/nightly/")
    assert len(list((tmp_path / "nightly").iterdir())) == 1


async def test_backup_restores_into_a_new_home(bot, ana, tmp_path, monkeypatch):
    await ana.send_message("/rate Heat 1995 5")
    backup(tmp_path / "copy")
    await bot.stop()
    bot.home = tmp_path / "new" / "home"
    monkeypatch.setenv("DOCENT_HOME", str(bot.home))
    restore(tmp_path / "copy")
    assert bot.execute_sql(RATINGS_SQL) == [("Heat", 5)]
    assert stat.S_IMODE(bot.home.stat().st_mode) == 0o700


async def test_doctor_detects_corruption_and_restore_repairs_it(bot, ana, tmp_path):
    database_path, corrupt_path = bot.home / "people.sqlite3", tmp_path / "junk"
    await ana.send_message("/rate Heat 1995 5")
    await bot.stop()
    backup()
    (backup_path,) = bot.home.glob("backups/*")
    for content in (b"", b"title,rating", backup_path.read_bytes()[:9000]):
        corrupt_path.write_bytes(content)
        with pytest.raises(DocentError, match="damaged"):
            restore(corrupt_path)
    assert bot.execute_sql(RATINGS_SQL) == [("Heat", 5)]

    database_path.write_bytes(b"not a database" * 99)
    database_path.chmod(0o644)
    status, output = await bot.run_command("doctor", telegram_bot_token="4242:wrong")
    assert status == 1
    assert all(expected in output for expected in ("chmod 600", "docent restore", "BotFather"))
    restore(backup_path)
    assert bot.execute_sql(RATINGS_SQL) == [("Heat", 5)]
    assert bot.execute_sql("PRAGMA journal_mode") == [("wal",)]


async def test_doctor_reports_webhook_delivery_errors(bot_runner, telegram):
    pending_fields = {"url": "https://bot.example/in", "pending_update_count": 3}
    info = telegram.getWebhookInfo() | pending_fields | {"last_error_message": "Connection refused"}
    telegram.getWebhookInfo = lambda: info
    status, output = await bot_runner.run_command("doctor")
    assert status == 1
    assert "FAIL Telegram: Telegram cannot deliver to the webhook: Connection refused" in output
