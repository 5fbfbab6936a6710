"""Upload slots, and cancellation of an import at shutdown."""

import asyncio
import threading
from concurrent.futures import CancelledError

from docentbot.bot.dialogue.events import FileUpload
from docentbot.bot.dialogue.handlers.import_flow import steps
from tests.telegram.botapi.runner import wait_until

CONTENT = b"Title,Year,Stars\nHeat,1995,4\nAlien,1979,5"


async def test_one_user_holds_one_upload_slot(stub_router, bot, ana, ben):
    release_event = asyncio.Event()

    async def block_ana(turn):
        if turn.event.sender.name == "Ana":
            await release_event.wait()
        return []

    stub_router.handler = block_ana
    for _ in range(5):
        ana.upload_file("ana.csv", CONTENT)
    await wait_until(lambda: stub_router.get_events(FileUpload))
    ben.upload_file("ben.csv", CONTENT)

    await wait_until(lambda: len(stub_router.get_events(FileUpload)) == 2)
    assert [upload.name for upload in stub_router.get_events(FileUpload)] == ["ana.csv", "ben.csv"]
    release_event.set()
    await wait_until(lambda: len(stub_router.get_events(FileUpload)) == 6)


async def test_shutdown_stops_an_import_and_the_next_start_completes_it(bot, ana, monkeypatch):
    monkeypatch.setattr("docentbot.bot.telegram.adapter._SHUTDOWN_TIMEOUT_SECONDS", 0)
    preview = (await ana.upload_file("mine.csv", CONTENT)).post
    plan_import, started, stopped, errors = steps.plan_import, [], threading.Event(), []

    def plan_after_shutdown(*arguments):
        started.append(True)
        stopped.wait(15)
        try:
            return plan_import(*arguments)
        except CancelledError as error:
            errors.append(error)

    monkeypatch.setattr(steps, "plan_import", plan_after_shutdown)
    ana.click_button(preview.labels[0], preview)
    await wait_until(lambda: started)
    await bot.stop()
    stopped.set()
    await wait_until(lambda: errors)
    assert bot.execute_sql("SELECT * FROM entries") == []

    await bot.start()
    await wait_until(lambda: not bot.is_busy())
    assert bot.execute_sql("SELECT stars FROM entries ORDER BY stars") == [(4,), (5,)]
