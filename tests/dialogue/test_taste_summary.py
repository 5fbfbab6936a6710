"""The /taste command."""

import numpy as np

from docentbot.bot.console.platform import LocalPlatform
from tests.chat_client import BotHarness, ChatClient
from tests.dialogue.samples import CRIME_RATINGS

SECONDS_PER_MONTH = 30 * 86_400


class ImagePlatform(LocalPlatform):
    """A local platform that can display images."""

    shows_pictures = True


def test_short_history_gets_a_summary_with_text_bars(client):
    client.rate_items(**CRIME_RATINGS)
    response = client.send_message("/taste")

    assert "lean towards Crime" in response
    assert "█" in response
    assert "With more ratings" in response


def test_long_history_gets_a_forecast_cached_until_ratings_change(home, film_curator):
    bot = BotHarness(home, ImagePlatform())
    client = ChatClient(bot, "Ana")
    for number, index in enumerate(
        np.argsort(-film_curator.shelf.rating_matrix.rating_counts.astype(int))[:40]
    ):
        bot.now += SECONDS_PER_MONTH
        client.send_message(f"/rate {film_curator.catalog.ids[index]} {number % 5 + 1}")

    def read_fingerprints():
        return bot.run(bot.database.fetch_rows("SELECT fingerprint FROM studies"))

    try:
        assert len(client.send_message("/picks").items) == 7
        chart = client.send_message("/taste").messages[0]
        assert "forecast" in chart.text
        assert chart.picture.content.startswith(b"\x89PNG")

        initial_fingerprints, bot.platform.shows_pictures = read_fingerprints(), False
        assert " → █" in client.send_message("/taste")
        assert read_fingerprints() == initial_fingerprints
        client.send_message("/rate Casino 5")
        client.send_message("/taste")
        assert read_fingerprints() != initial_fingerprints
    finally:
        bot.close()
