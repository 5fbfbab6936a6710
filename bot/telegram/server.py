"""The startup, main loop and shutdown of the Telegram bot."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from telegram import BotCommandScopeAllGroupChats, BotCommandScopeAllPrivateChats

from docentbot.bot.settings import Settings
from docentbot.bot.settings_check import describe_access
from docentbot.bot.telegram.adapter import TelegramAdapter, open_adapter
from docentbot.bot.telegram.inbound.webhook import WebhookServer
from docentbot.bot.telegram.locks import acquire_serve_lock, try_acquire
from docentbot.bot.telegram.maintenance import MaintenanceTasks
from docentbot.engine.domain.errors import DocentError

log = logging.getLogger(__name__)

TICK_SECONDS = 1.0


async def run_server(settings: Settings) -> None:
    """Run the bot with `settings` until canceled, then shut down cleanly."""
    webhook = WebhookServer.from_settings(settings)
    with acquire_serve_lock(settings.docent_home, "Stop it first, or set another DOCENT_HOME."):
        async with open_adapter(settings) as adapter:
            await _start_adapter(adapter)
            api, receiver = adapter.api, adapter.receiver
            maintenance = MaintenanceTasks(adapter, settings.docent_home)
            periodic_jobs = (
                adapter.timer_scheduler.process_due_timers,
                adapter.processor.answer_overdue_callbacks,
                maintenance.run_due_tasks,
            )
            log.info("Serving @%s at %s from %s", api.username, api.link, settings.docent_home)
            log.info("Access: %s", describe_access(settings))
            try:
                async with asyncio.TaskGroup() as tasks:
                    for job in periodic_jobs:
                        tasks.create_task(_run_periodically(job))
                    tasks.create_task(_publish_menus(adapter))
                    await (webhook.listen(api, receiver) if webhook else receiver.poll_updates())
                    tasks.cancel()
            except* DocentError as errors:
                # The CLI prints a DocentError as one line, but an ExceptionGroup as a traceback.
                raise errors.exceptions[0] from None
            finally:
                log.info("Stopping")


async def _start_adapter(adapter: TelegramAdapter) -> None:
    """Open every shelf, acquire the sending lock and start the queues of `adapter`."""
    # Preload the shelves: building a new or outdated one later would delay every conversation.
    curators = adapter.dialogue.curators
    for name in curators.shelves.list_names():
        try:
            await curators.get(name)
        except DocentError as error:
            # The other shelves, /export and /forget still work.
            log.warning("The %s shelf cannot be opened: %s", name, error)
    # A `docent broadcast send` process may still hold the lock.
    while not try_acquire(adapter.sending_lock):
        await asyncio.sleep(TICK_SECONDS)
    await adapter.outbox.start()
    await adapter.inbox.start()


async def _publish_menus(adapter: TelegramAdapter) -> None:
    """Register the command menus for private and group chats, logging any failure."""
    scopes = {"private": BotCommandScopeAllPrivateChats(), "group": BotCommandScopeAllGroupChats()}
    try:
        for kind, scope in scopes.items():
            await adapter.api.set_my_commands(adapter.dialogue.get_menu(kind), scope)
    except Exception:
        log.exception("Cannot set the command menus")


async def _run_periodically(job: Callable[[], Awaitable[None]]) -> None:
    """Run `job` every `TICK_SECONDS`, logging any exception."""
    while True:
        await asyncio.sleep(TICK_SECONDS)
        try:
            await job()
        except Exception:
            log.exception("%s failed", job.__qualname__)
