"""An aiohttp transport for python-telegram-bot, which uses far less CPU per call than httpx."""

import ssl
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
import certifi
from telegram.error import BadRequest, NetworkError, TimedOut
from telegram.request import BaseRequest, RequestData
from yarl import URL

READ_TIMEOUT_SECONDS = 30.0
_CONNECT_TIMEOUT_SECONDS = 10.0
_TOTAL_TIMEOUT_SECONDS = 300.0
_FORM_HEADERS = {"Content-Type": "application/x-www-form-urlencoded"}


class ServerUnreachableError(NetworkError):
    """The request certainly did not reach the Bot API."""


class AiohttpRequest(BaseRequest):
    """A `BaseRequest` that sends all requests through one aiohttp session."""

    def __init__(self, server_url: str) -> None:
        self._server_url = URL(server_url)
        self._session: aiohttp.ClientSession | None = None

    @property
    def read_timeout(self) -> float:
        return READ_TIMEOUT_SECONDS

    async def initialize(self) -> None:
        """Create the HTTP session if it does not exist."""
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=self._create_ssl_context()),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": self.USER_AGENT},
            proxy=self._find_proxy(),
            timeout=aiohttp.ClientTimeout(
                total=_TOTAL_TIMEOUT_SECONDS,
                connect=_CONNECT_TIMEOUT_SECONDS,
                sock_read=READ_TIMEOUT_SECONDS,
            ),
        )

    async def shutdown(self) -> None:
        """Close the HTTP session."""
        if self._session:
            await self._session.close()

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        *_timeouts: Any,
        **_named_timeouts: Any,
    ) -> tuple[int, bytes]:
        """Send `request_data` to `url` and return the status and body. Per-call timeouts are
        ignored.
        """
        assert self._session
        body, headers = _encode_body(request_data)
        # aiohttp's error messages can contain the URL, and thus the token: pass on only the type.
        try:
            async with self._session.request(
                method, url, data=body, headers=headers, allow_redirects=False
            ) as response:
                status, content = response.status, await response.read()
        except aiohttp.ClientConnectorCertificateError as error:
            reason = getattr(error.certificate_error, "verify_message", "invalid certificate")
            raise ServerUnreachableError(f"its TLS certificate is not trusted: {reason}") from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise ServerUnreachableError(type(error).__name__) from None
        except TimeoutError:
            raise TimedOut from None
        except aiohttp.ClientError as error:
            raise NetworkError(type(error).__name__) from None
        if method == "POST":
            _check_api_response(status, content)
        return status, content

    def _create_ssl_context(self) -> ssl.SSLContext | bool:
        """Return an SSL context that also trusts certifi's CAs, or True for a non-HTTPS server."""
        if self._server_url.scheme != "https":
            return True
        # Some Python builds do not find the system's CA certificates.
        context = ssl.create_default_context()
        context.load_verify_locations(certifi.where())
        return context

    def _find_proxy(self) -> str | None:
        """Return the proxy URL for the server, if any.

        It is resolved once, because aiohttp's `trust_env` uses a thread for every request.
        """
        host = self._server_url.host or ""
        if host in ("localhost", "127.0.0.1", "::1") or proxy_bypass(host):
            return None
        return getproxies().get(self._server_url.scheme)


def _check_api_response(status: int, content: bytes) -> None:
    """Raise unless `content` is a Bot API response, as opposed to a page from a proxy.

    The library trusts `status` alone, and would report a rejected token or a blocked bot.
    """
    expected_key = b'"result"' if status == HTTPStatus.OK else b'"error_code"'
    if content.lstrip().startswith(b"{") and expected_key in content:
        return
    message = f"HTTP {status} with a body that is not a Bot API response"
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND, HTTPStatus.TOO_MANY_REQUESTS):
        raise ServerUnreachableError(message)
    raise BadRequest(message) if 400 <= status < 500 else NetworkError(message)


def _encode_body(
    data: RequestData | None,
) -> tuple[bytes | aiohttp.FormData | None, Mapping[str, str]]:
    """Return the body and headers for `data`: multipart if it has files, else URL-encoded."""
    if data is None:
        return None, {}
    if not data.contains_files:
        return URL.build(query=data.json_parameters).raw_query_string.encode(), _FORM_HEADERS
    form = aiohttp.FormData(data.json_parameters)
    for field, (name, content, media_type) in data.multipart_data.items():
        form.add_field(field, content, filename=name, content_type=media_type)
    return form, {}
