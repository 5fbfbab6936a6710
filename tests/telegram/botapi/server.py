"""The fake server's HTTP layer: polling, webhooks, the call log and fault injection."""

import asyncio
import binascii
import inspect
import json
import time
from collections import defaultdict, deque
from contextlib import suppress
from typing import NamedTuple

import aiohttp
from aiohttp import web

from tests.telegram.botapi.chats import BOT_USER, FakeChat
from tests.telegram.botapi.methods import BotApiMethods, make_chat_member
from tests.telegram.botapi.users import FakeUser
from tests.telegram.botapi.validation import BotApiError, make_bad_request

TOKEN = "4242:not-a-real-token_0123456789"


class ApiCall(NamedTuple):
    """One logged Bot API call. `error` is its error description, if it failed."""

    method: str
    parameters: dict
    time: float
    error: str | None


class FakeTelegramServer(BotApiMethods):
    """A Bot API server on loopback that logs calls and can inject faults."""

    def __init__(self):
        super().__init__()
        self.token = TOKEN
        self.calls = []
        self.pending_updates = deque()
        self.next_update_id = 500
        self.allowed_updates = None
        self.webhook = None
        self.on_call = lambda call: None
        self._faults = defaultdict(deque)
        self._update_event = asyncio.Event()
        self._active_poller = self._webhook_task = None

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        self.deleteWebhook()
        await self.stop()

    async def start(self, port=0):
        """Listen on the loopback `port`, or on a free port if it is 0."""
        server = web.Server(self._handle_request, access_log=None, handler_cancellation=True)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", port).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}"

    async def stop(self):
        """Stop listening and close all connections."""
        await self._runner.cleanup()

    async def wait_until_idle(self):
        """Wait until the bot is idle. A no-op until `BotRunner` replaces it."""

    def create_user(self, name):
        """Return a new user called `name`."""
        return FakeUser(self, name)

    def create_group(self, *members, type="supergroup", bot_status="member", username=None):
        """Return a new chat of `members`, owned by the first; the bot has `bot_status`."""
        statuses = {user.id: "member" for user in members} | {members[0].id: "creator"}
        chat = FakeChat(-(10**12) - next(self.id_counter), type, "Film club", username, statuses)
        chat.members[BOT_USER["id"]] = bot_status
        self.chats[chat.id] = chat
        return chat

    def set_bot_status(self, chat, status, announce=True):
        """Set the bot's `status` in `chat`, and queue an update if `announce`."""
        old_member = make_chat_member(chat, BOT_USER["id"])
        chat.members[BOT_USER["id"]] = status
        if announce:
            change = {"chat": chat.to_json(), "from": BOT_USER, "date": int(time.time())}
            change |= {
                "old_chat_member": old_member,
                "new_chat_member": make_chat_member(chat, BOT_USER["id"]),
            }
            self.push_update(my_chat_member=change)

    def upgrade_group(self, group, announce=True):
        """Migrate `group` to a supergroup with a new id and return the supergroup."""
        supergroup = FakeChat(
            -(10**12) - next(self.id_counter), "supergroup", group.title, members=group.members
        )
        self.chats[supergroup.id], group.moved_to = supergroup, supergroup.id
        migration_fields = {
            supergroup: {"migrate_from_chat_id": group.id},
            group: {"migrate_to_chat_id": supergroup.id},
        }
        for chat, fields in migration_fields.items() if announce else ():
            header = {"message_id": chat.allocate_message_id(), "date": int(time.time())}
            self.push_update(message={"chat": chat.to_json(), **header, **fields})
        return supergroup

    def push_update(self, **content):
        """Return a new update with `content`, queued if its type is in `allowed_updates`."""
        update = {"update_id": self.next_update_id, **content}
        self.next_update_id += 1
        if self.allowed_updates is None or next(iter(content)) in self.allowed_updates:
            self.enqueue_update(update)
        return update

    def enqueue_update(self, update):
        """Queue `update` for delivery to the bot."""
        self.pending_updates.append(update)
        self._update_event.set()

    def inject_faults(self, method, *faults):
        """Apply `faults` to the next calls of `method`, one per call.

        A `BotApiError` or `web.Response` replaces the result. None lets the call succeed. With
        "drop" or "hang" the call takes effect, but its connection is aborted or never answered.
        """
        self._faults[method].extend(faults)

    def get_calls(self, method):
        """Return the logged calls of `method`."""
        return [call for call in self.calls if call.method == method]

    async def getUpdates(self, offset="0", limit="100", timeout="0", allowed_updates=None):
        if self.webhook:
            raise BotApiError(409, "Conflict: can't use getUpdates method while webhook is active")
        self.allowed_updates = (
            json.loads(allowed_updates) if allowed_updates else self.allowed_updates
        )
        while self.pending_updates and self.pending_updates[0]["update_id"] < int(offset):
            self.pending_updates.popleft()
        self._active_poller = poller = object()
        self._update_event.set()
        if not self.pending_updates:
            self._update_event = asyncio.Event()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._update_event.wait(), float(timeout))
        if self._active_poller is not poller:
            raise BotApiError(409, "Conflict: terminated by other getUpdates request")
        return list(self.pending_updates)[: min(int(limit), 100)]

    def setWebhook(self, url, secret_token, allowed_updates):
        if not url.startswith("http://127.0.0.1:"):
            raise make_bad_request("bad webhook: Failed to resolve host: Name or service not known")
        self.deleteWebhook()
        self.webhook, self.allowed_updates = url, json.loads(allowed_updates)
        self._webhook_task = asyncio.create_task(self._post_updates(url, secret_token))
        return True

    def deleteWebhook(self):
        if self._webhook_task:
            self._webhook_task.cancel()
        self.webhook = self._webhook_task = None
        return True

    def getWebhookInfo(self):
        pending = {"pending_update_count": len(self.pending_updates)}
        return {"url": self.webhook or "", "has_custom_certificate": False, **pending}

    async def _post_updates(self, url, secret):
        """Post each pending update to the webhook `url` with `secret`, retrying on errors."""
        headers = {"X-Telegram-Bot-Api-Secret-Token": secret}
        async with aiohttp.ClientSession(headers=headers, raise_for_status=True) as session:
            while True:
                if not self.pending_updates:
                    self._update_event = asyncio.Event()
                    await self._update_event.wait()
                try:
                    async with session.post(url, json=self.pending_updates[0]):
                        self.pending_updates.popleft()
                except aiohttp.ClientError:
                    await asyncio.sleep(0.05)

    async def _handle_request(self, request):
        """Serve a file, or dispatch `request` to the Bot API method named in its path."""
        if request.path.startswith(f"/file/bot{self.token}/"):
            return web.Response(body=self.files[request.path.rpartition("/")[2]])
        token_segment, _, method = request.path[1:].partition("/")
        parameters = await _read_parameters(request)
        fault = self._faults[method].popleft() if self._faults[method] else None
        if isinstance(fault, web.Response):
            return fault
        try:
            if token_segment != f"bot{self.token}":
                raise BotApiError(401, "Unauthorized")
            if isinstance(fault, BotApiError):
                raise fault
            result = getattr(self, method)(**parameters)
            body = {"ok": True, "result": await result if inspect.isawaitable(result) else result}
        except BotApiError as error:
            body = {"ok": False, "error_code": error.code, "description": error.description}
            body |= {"parameters": error.parameters} if error.parameters else {}
        self.calls.append(ApiCall(method, parameters, time.monotonic(), body.get("description")))
        self.on_call(self.calls[-1])
        if fault == "hang":
            await asyncio.Event().wait()
        if fault == "drop":
            request.transport.abort()
        return web.json_response(body, status=body.get("error_code", 200))


def _parse_form(body):
    """Decode the URL-encoded `body` with the quoted-printable decoder.

    `parse_qsl` would take a third of the load test's own run time.
    """
    pairs = (pair.partition(b"=") for pair in body.split(b"&") if pair)
    return {
        name.decode(): binascii.a2b_qp(value.translate(bytes.maketrans(b"%+", b"= "))).decode()
        for name, _, value in pairs
    }


async def _read_parameters(request):
    """Return the parameters of the URL-encoded or multipart `request`."""
    if request.content_type != "multipart/form-data":
        return _parse_form(await request.read())
    parameters = {}
    async for part in await request.multipart():
        content = bytes(await part.read())
        parameters[part.name] = (part.filename, content) if part.filename else content.decode()
    return parameters
