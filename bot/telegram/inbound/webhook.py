"""Receipt of updates by webhook, behind the operator's HTTPS proxy."""

import asyncio
import hmac
import logging
import re
from http import HTTPStatus
from typing import Self

from aiohttp import web
from pydantic_core import from_json
from telegram.error import TelegramError

from docentbot.bot.settings import Settings
from docentbot.bot.telegram.api import BotApi
from docentbot.bot.telegram.inbound.receiver import UpdateReceiver
from docentbot.bot.telegram.inbound.updates import ALLOWED_UPDATE_TYPES
from docentbot.engine.domain.errors import DocentError

log = logging.getLogger(__name__)

_SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"


class WebhookServer:
    """An HTTP server that authenticates Telegram's webhook requests and stores their updates."""

    def __init__(self, settings: Settings, url: str) -> None:
        secret = settings.telegram_webhook_secret
        self._secret = secret.get_secret_value() if secret else ""
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,256}", self._secret):
            raise DocentError(
                "A webhook needs TELEGRAM_WEBHOOK_SECRET, so that only Telegram can post to it: "
                "up to 256 letters, digits, _ or -. `openssl rand -hex 32` makes one."
            )
        self._url = url
        self._host, self._port = settings.telegram_webhook_host, settings.telegram_webhook_port
        self._in_flight_bodies: set[bytes] = set()

    @classmethod
    def from_settings(cls, settings: Settings) -> Self | None:
        """Return the server that `settings` configure, or None if they have no webhook URL."""
        url = settings.telegram_webhook_url
        return cls(settings, url) if url else None

    async def listen(self, api: BotApi, receiver: UpdateReceiver) -> None:
        """Register the webhook and pass its updates to `receiver` until canceled.

        The webhook remains registered afterwards, so Telegram retains updates while the bot is
        down.
        """

        async def handle_request(request: web.BaseRequest) -> web.Response:
            """Return an empty response with the status for `request`."""
            return web.Response(status=await self._process_request(request, receiver))

        runner = web.ServerRunner(web.Server(handle_request, access_log=None), shutdown_timeout=2)
        await runner.setup()
        try:
            await web.TCPSite(runner, self._host, self._port).start()
            await api.set_webhook(
                self._url, allowed_updates=ALLOWED_UPDATE_TYPES, secret_token=self._secret
            )
            log.info("Listening on %s:%d", self._host, self._port)
            await asyncio.Event().wait()
        except OSError as error:
            raise DocentError(
                f"Cannot listen on {self._host}:{self._port}: {error.strerror}. "
                "Check TELEGRAM_WEBHOOK_HOST and TELEGRAM_WEBHOOK_PORT."
            ) from None
        except TelegramError as error:
            raise DocentError(f"Cannot set the webhook: {error.message}") from None
        finally:
            await runner.cleanup()

    async def _process_request(
        self, request: web.BaseRequest, receiver: UpdateReceiver
    ) -> HTTPStatus:
        """Authenticate `request`, store its update through `receiver` and return the HTTP status.

        Any path is accepted, because a proxy may rewrite it; only the secret header is checked.
        """
        provided_secret = request.headers.get(_SECRET_HEADER, "").encode(errors="replace")
        if not hmac.compare_digest(provided_secret, self._secret.encode()):
            return HTTPStatus.FORBIDDEN
        body = await request.read()
        try:
            update = from_json(body)
        except ValueError:
            return HTTPStatus.BAD_REQUEST
        # A duplicate must not be acknowledged before the first copy is committed.
        if body in self._in_flight_bodies:
            return HTTPStatus.SERVICE_UNAVAILABLE
        self._in_flight_bodies.add(body)
        try:
            await receiver.store_updates([update])
        finally:
            self._in_flight_bodies.remove(body)
        return HTTPStatus.OK
