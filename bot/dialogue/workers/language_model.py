"""The client of an OpenAI-compatible chat-completions endpoint."""

import asyncio
import json
import logging
from concurrent.futures import ThreadPoolExecutor
from threading import BoundedSemaphore
from typing import TYPE_CHECKING, Any

lazy import httpx

lazy from docentbot.engine.nlu.model_output import ModelOutput

if TYPE_CHECKING:
    from docentbot.bot.settings import Settings

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10.0
MAX_CONCURRENT_REQUESTS = 8
MAX_RESPONSE_BYTES = 65_536
MAX_COMPLETION_TOKENS = 1_024


class LanguageModelClient:
    """Requests parses from `model` at the API root `url`, authorized by `api_key` if given."""

    def __init__(self, url: str, model: str | None = None, api_key: str | None = None) -> None:
        self._url, self._model = url, model
        # An uncompressed body lets `MAX_RESPONSE_BYTES` bound the memory use.
        self._headers = {"Accept-Encoding": "identity"}
        if api_key:
            self._headers["Authorization"] = f"Bearer {api_key}"
        # Each request has its own thread and event loop, so that a blocked DNS query holds no
        # thread that other chats need.
        self._executor = ThreadPoolExecutor(MAX_CONCURRENT_REQUESTS)
        self._thread_slots = BoundedSemaphore(MAX_CONCURRENT_REQUESTS)

    async def request_output(self, instructions: str, data: dict[str, Any]) -> ModelOutput | None:
        """Return the output for `data` under `instructions`, or None after any failure.

        A call beyond `MAX_CONCURRENT_REQUESTS` returns None at once.
        """
        if not self._thread_slots.acquire(blocking=False):
            return None
        future = self._executor.submit(lambda: asyncio.run(self._fetch_output(instructions, data)))
        future.add_done_callback(lambda _: self._thread_slots.release())
        try:
            return await asyncio.wait_for(asyncio.wrap_future(future), TIMEOUT_SECONDS)
        except Exception as error:
            # The exception's message may contain the user's text or the key.
            cause = type(error).__name__
            if isinstance(error, httpx.HTTPStatusError):
                cause = f"HTTP {error.response.status_code}"
            log.warning("The language model failed (%s); using the local parser", cause)
            return None

    def close(self) -> None:
        """Stop accepting requests."""
        self._executor.shutdown(wait=False)

    async def _fetch_output(self, instructions: str, data: dict[str, Any]) -> ModelOutput:
        """Post `instructions` and `data`, and return the validated content of the first choice."""
        schema = {"name": "message", "strict": True, "schema": ModelOutput.model_json_schema()}
        payload = {
            "messages": [
                {"role": "system", "content": instructions},
                {"role": "user", "content": json.dumps(data, ensure_ascii=False)},
            ],
            "response_format": {"type": "json_schema", "json_schema": schema},
            "max_completion_tokens": MAX_COMPLETION_TOKENS,
        } | ({"model": self._model} if self._model else {})
        body = bytearray()
        async with (
            asyncio.timeout(TIMEOUT_SECONDS),
            httpx.AsyncClient(base_url=self._url, headers=self._headers, timeout=None) as client,
            client.stream("POST", "chat/completions", json=payload) as response,
        ):
            response.raise_for_status()
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > MAX_RESPONSE_BYTES:
                    raise OverflowError(f"The response exceeds {MAX_RESPONSE_BYTES} bytes")
        return ModelOutput.model_validate_json(json.loads(body)["choices"][0]["message"]["content"])


def create_language_model(settings: Settings) -> LanguageModelClient | None:
    """Return a client for the endpoint in `settings`, or None if there is none."""
    if settings.docent_llm_url is None:
        return None
    key = settings.docent_llm_api_key
    return LanguageModelClient(
        settings.docent_llm_url,
        settings.docent_llm_model,
        key.get_secret_value().strip() if key else None,
    )
