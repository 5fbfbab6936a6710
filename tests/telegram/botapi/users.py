"""Fake users. `await ana.send_message("/picks")` returns what the bot sent or edited in response.

The update is queued immediately, so omitting `await` sends it without waiting.
"""

import re
import time

from tests.telegram.botapi.chats import BOT_USER, FakeChat, make_thread_fields
from tests.telegram.botapi.validation import count_utf16_units

ANONYMOUS_ADMIN = {"id": 1087968824, "is_bot": True, "first_name": "Group"}
CHANNEL_SENDER = {"id": 136817688, "is_bot": True, "first_name": "Channel"}


class UserAction:
    """One update from a user. Awaiting it collects the bot's response."""

    def __init__(self, telegram, chat, update, query_id=None):
        self._telegram, self._chat, self._start_index = telegram, chat, len(chat.change_log)
        self.update, self.query_id = update, query_id

    def __await__(self):
        yield from self._telegram.wait_until_idle().__await__()
        self.posts = self._chat.change_log[self._start_index :]
        self.text = "\n".join(post.text for post in self.posts)
        self.answer = self._telegram.answers.get(self.query_id)
        """A tap's toast, or a search's results."""
        return self

    @property
    def post(self):
        (post,) = self.posts
        return post


class FakeUser:
    """A Telegram user who sends updates to the fake server."""

    def __init__(self, telegram, name):
        self._telegram = telegram
        self.id = 7_000_000_000 + next(telegram.id_counter)
        self.user = {"id": self.id, "is_bot": False, "first_name": name}
        self.chat = telegram.chats[self.id] = FakeChat(self.id, "private", name)

    def send_message(self, text, chat=None, **fields):
        """Send `text` with the message `fields` to `chat`, by default the private chat."""
        if command := re.match(r"/\w+(@\w+)?", text):
            fields["entities"] = [
                {"type": "bot_command", "offset": 0, "length": count_utf16_units(command[0])}
            ]
        return self.send_content(chat, text=text, **fields)

    def upload_file(self, name, content, chat=None):
        """Send a document with `name` and `content` to `chat`."""
        file_id = f"file-{next(self._telegram.id_counter)}"
        self._telegram.files[file_id] = content
        document = {"file_id": file_id, "file_unique_id": file_id, "file_name": name}
        return self.send_content(chat, document=document | {"file_size": len(content)})

    def send_content(self, chat=None, *, thread=None, sender_chat=None, edited=False, **content):
        """Send a message with arbitrary `content`, on behalf of `sender_chat` if given."""
        chat = chat or self.chat
        if chat is self.chat:
            chat.members[BOT_USER["id"]] = "member"
        message = {
            "message_id": chat.allocate_message_id(),
            "date": int(time.time()),
            "chat": chat.to_json(),
        }
        message |= {"from": self.user} | make_thread_fields(thread) | content
        if sender_chat:
            message["from"] = ANONYMOUS_ADMIN if sender_chat is chat else CHANNEL_SENDER
            message["sender_chat"] = sender_chat.to_json()
        kind = "channel_post" if chat.type == "channel" else "message"
        kind = f"edited_{kind}" if edited else kind
        update = (
            self._telegram.push_update(**{kind: message})
            if _is_visible_to_bot(chat, message)
            else None
        )
        return UserAction(self._telegram, chat, update)

    def click_button(self, label=None, post=None, *, data=None):
        """Click the button `label` on `post`, or send `data` as its callback data.

        `post` defaults to the latest message in the private chat that has such a button.
        """
        posts = reversed(self.chat.posts)
        post = post or next(
            candidate
            for candidate in posts
            if any((label or "") in button_label for button_label in candidate.labels)
        )
        query_fields = {"message": post.to_json(), "chat_instance": str(post.chat.id)}
        return self._send_query(
            "callback_query", post.chat, data=data or post.get_callback_data(label), **query_fields
        )

    def search_inline(self, text):
        """Send the inline query `text`."""
        return self._send_query("inline_query", self.chat, query=text, offset="")

    def cast_vote(self, post, *options):
        """Vote for `options` in the poll of `post`; no options retracts the vote."""
        answer = {"poll_id": post.poll["id"], "user": self.user, "option_ids": options}
        answer["option_persistent_ids"] = [str(option) for option in options]
        is_delivered = not (post.poll["is_anonymous"] or post.poll["is_closed"])
        return UserAction(
            self._telegram,
            post.chat,
            is_delivered and self._telegram.push_update(poll_answer=answer),
        )

    def _send_query(self, kind, chat, **content):
        """Open a query of `kind` with `content` and queue its update."""
        query_id = str(next(self._telegram.id_counter))
        self._telegram.open_queries.add(query_id)
        update = self._telegram.push_update(
            **{kind: {"id": query_id, "from": self.user, **content}}
        )
        return UserAction(self._telegram, chat, update, query_id)


def _is_visible_to_bot(chat, message):
    """Return whether privacy mode delivers `message` in `chat` to the bot.

    A command without a username is delivered because the group has no other bot.
    """
    if chat.type == "private" or chat.members[BOT_USER["id"]] == "administrator":
        return True
    command = re.match(r"/\w+(?:@(\w+))?", message.get("text", ""))
    is_for_bot = command and (command[1] or BOT_USER["username"]).lower() == BOT_USER["username"]
    return is_for_bot or message.get("reply_to_message", {}).get("from") == BOT_USER
