"""Rendering of dialogue replies as Telegram messages."""

import pytest

from docentbot.bot.dialogue.events import Chat
from docentbot.bot.dialogue.replies import (
    Attachment,
    Button,
    Message,
    SearchResults,
    SharedCard,
    Toast,
)
from tests.telegram.botapi import BotApiError
from tests.telegram.conftest import OK_KEYBOARD

pytestmark = pytest.mark.usefixtures("stub_router", "bot")

CHART = Attachment("taste.png", b"\x89PNG\xff\x00")
POSTERS = tuple(f"https://posters.example/{number}.jpg" for number in range(3))


async def test_click_edits_its_message_and_is_acknowledged(ana):
    await ana.send_message("hi")
    click = await ana.click_button("OK")
    assert (ana.chat.texts, click.answer) == (["Tapped ok"], "")
    repeated_click = await ana.click_button("OK")
    assert (repeated_click.posts, repeated_click.answer) == ([], "")


async def test_long_toast_is_truncated(stub_router, ana):
    await ana.send_message("hi")
    stub_router.set_next_replies(Toast("🎬" * 150))
    assert (await ana.click_button("OK")).answer == "🎬" * 99 + "…"


@pytest.mark.parametrize("flag_name", ["is_too_old", "is_deleted"])
async def test_failed_edit_falls_back_to_a_new_message(ana, flag_name):
    setattr((await ana.send_message("hi")).post, flag_name, True)
    await ana.click_button("OK")
    assert ana.chat.texts == ["Heard hi", "Tapped ok"]


async def test_photo_is_sent_with_caption_and_buttons(stub_router, ana):
    stub_router.set_next_replies(Message(None, "<b>Your taste</b>", OK_KEYBOARD, picture=CHART))
    post = (await ana.send_message("/taste")).post
    assert (post.kind, post.text, post.file) == ("photo", "Your taste", (CHART.name, CHART.content))
    assert (await ana.click_button("OK")).post.kind == "text"


async def test_text_exceeding_the_caption_limit_is_sent_after_the_file(stub_router, ana):
    stub_router.set_next_replies(
        Message(None, "word " * 300, OK_KEYBOARD, document=Attachment("all.zip", b"PK\xff"))
    )
    document, text = (await ana.send_message("/export")).posts
    assert (document.file, document.labels) == (("all.zip", b"PK\xff"), [])
    assert (text.text.count("word"), text.labels) == (300, ["OK"])


async def test_rejected_photo_falls_back_to_text(stub_router, ana):
    stub_router.set_next_replies(
        Message(None, "Your taste", OK_KEYBOARD, picture=Attachment("a.png", b"broken"))
    )
    post = (await ana.send_message("/taste")).post
    assert (post.kind, post.text, post.labels) == ("text", "Your taste", ["OK"])


async def test_rejected_document_is_reported_to_the_user(stub_router, telegram, ana):
    telegram.inject_faults("sendDocument", BotApiError(400, "Bad Request: file is too big"))
    stub_router.set_next_replies(
        Message(None, "Here it is", OK_KEYBOARD, document=Attachment("all.zip", b"PK"))
    )
    post = (await ana.send_message("/export")).post
    assert ("wouldn't let me send all.zip" in post.text, post.labels) == (True, ["OK"])


async def test_one_poster_is_a_link_preview_and_several_are_an_album(stub_router, ana):
    stub_router.set_next_replies(
        Message(None, "One", posters=POSTERS[:1]), Message(None, "All", posters=POSTERS)
    )
    posts = (await ana.send_message("hi")).posts
    album = [("", poster) for poster in POSTERS]
    assert [(post.text, post.poster) for post in posts] == [
        ("One", POSTERS[0]),
        *album,
        ("All", None),
    ]


@pytest.mark.parametrize(
    ("unreachable_urls", "expected_urls"), [(POSTERS[1:2], POSTERS[::2]), (POSTERS, ())]
)
async def test_album_omits_unreachable_images(
    stub_router, telegram, ana, unreachable_urls, expected_urls
):
    telegram.unreachable_urls.update(unreachable_urls)
    stub_router.set_next_replies(Message(None, "All", posters=POSTERS))
    *album, text = (await ana.send_message("hi")).posts
    assert (tuple(post.poster for post in album), text.text) == (expected_urls, "All")


async def test_poster_with_a_local_path_is_not_sent(stub_router, telegram, ana):
    stub_router.set_next_replies(
        Message(None, "All", posters=(__file__, f"file://{__file__}", *POSTERS))
    )
    assert [post.poster for post in (await ana.send_message("hi")).posts] == [*POSTERS, None]
    assert len(telegram.get_calls("sendMediaGroup")) == 1


async def test_invalid_markup_posters_and_links_do_not_prevent_delivery(stub_router, ana):
    await ana.send_message("hi")
    buttons = ((Button("Site", url="nowhere"), Button("OK", "ok")),)
    stub_router.set_next_replies(
        Message(None, "<b>1 &lt; 2</i>", buttons, posters=("http://x",), in_place=True)
    )
    await ana.click_button("OK")
    assert [(post.text, post.labels) for post in ana.chat.posts] == [("1 < 2", ["OK"])]


async def test_long_text_is_split_with_buttons_on_the_last_part(stub_router, ana):
    lines = [f"Film {number} 🎬 and its long title" for number in range(400)]
    stub_router.set_next_replies(
        Message(None, "\n".join(f"<b>{line}</b>" for line in lines), OK_KEYBOARD)
    )
    action = await ana.send_message("hi")
    assert action.text.splitlines() == lines
    assert [post.labels for post in action.posts] == [[], [], [], ["OK"]]


async def test_wide_button_row_wraps(stub_router, ana):
    stub_router.set_next_replies(
        Message(None, "Stars?", (tuple(Button(str(n), str(n)) for n in range(10)),))
    )
    assert list(map(len, (await ana.send_message("hi")).post.buttons)) == [8, 2]


async def test_message_is_delivered_to_other_telegram_chats_but_not_console_chats(
    stub_router, telegram, ana
):
    group = telegram.create_group(ana)
    stub_router.set_next_replies(
        Message(Chat("local:ben"), "No"), Message(Chat(f"tg:{group.id}", "group"), "Yes")
    )
    await ana.send_message("hi")
    assert (ana.chat.texts, group.texts) == ([], ["Yes"])


async def test_inline_results_are_personal_and_tolerate_an_invalid_poster(stub_router, ana):
    cards = [SharedCard(f"Heat {n}", "1995", "<b>Heat</b>", "not an address") for n in range(60)]
    stub_router.set_next_replies(SearchResults(tuple(cards)))
    results = (await ana.search_inline("heat")).answer
    assert len(results) == 50
    assert {(result["text"], result["is_personal"]) for result in results} == {("Heat", True)}
    assert (await ana.search_inline("nothing")).answer == []
