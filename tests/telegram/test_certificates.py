"""An untrusted TLS certificate is reported as such."""

import asyncio
import shutil
import ssl
import subprocess

import pytest

from docentbot.bot.settings import Settings
from docentbot.bot.telegram.api import connect_api
from docentbot.engine.domain.errors import DocentError
from docentbot.engine.ingest.shelf_manager import ShelfManager

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")


@pytest.fixture
def ssl_context():
    """Return a server context with a new self-signed certificate."""
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout key -out cert"
    subprocess.run(command.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert", "key")
    return context


async def test_untrusted_certificate_is_named(ssl_context, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    async with await asyncio.get_running_loop().create_server(
        asyncio.Protocol, "127.0.0.1", 0, ssl=ssl_context
    ) as server:
        url = f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        with pytest.raises(DocentError, match="TLS certificate is not trusted"):
            async with connect_api(Settings(telegram_api_url=url, telegram_bot_token="1:a")):
                pass
        with pytest.raises(DocentError, match="TLS certificate is not trusted"):
            await asyncio.to_thread(ShelfManager(tmp_path).add_source, "csv", f"{url}/a.csv", "a")
