"""The fake server's chats and the bot's messages in them."""

import time
from dataclasses import dataclass, field

from tests.telegram.botapi.validation import BotApiError, make_bad_request

BOT_USER = {"id": 4242, "is_bot": True, "first_name": "Docent", "username": "docent_test_bot"}


@dataclass(eq=False)
class Post:
    """The current state of one message sent by the bot."""

    chat: FakeChat = field(repr=False)
    id: int
    kind: str = "text"
    text: str = ""
    buttons: list = field(default_factory=list)
    thread: int | None = None
    poster: str | None = None
    file: tuple[str, bytes] | None = field(default=None, repr=False)
    poll: dict | None = None
    is_deleted: bool = False
    is_too_old: bool = False

    @property
    def labels(self):
        return [button["text"] for row in self.buttons for button in row]

    def get_callback_data(self, label):
        """Return the data of the button labeled `label`, or else of the first containing it."""
        buttons = [button for row in self.buttons for button in row if label in button["text"]]
        return min(buttons, key=lambda button: button["text"] != label)["callback_data"]

    def to_json(self):
        """Return this message as a Bot API `Message` object."""
        message = {"message_id": self.id, "date": 0, "chat": self.chat.to_json()}
        if self.is_too_old:
            return message
        message |= {"date": int(time.time()), "from": BOT_USER} | make_thread_fields(self.thread)
        if self.buttons:
            message["reply_markup"] = {"inline_keyboard": self.buttons}
        file = {"file_id": f"sent-{self.id}", "file_unique_id": f"sent-{self.id}"}
        return message | {
            "text": {"text": self.text},
            "photo": {"caption": self.text, "photo": [file | {"width": 90, "height": 90}]},
            "document": {"caption": self.text, "document": file},
            "poll": {"poll": self.poll},
        }[self.kind]  # fmt: skip


@dataclass(eq=False)
class FakeChat:
    """A private chat, group or channel on the fake server."""

    id: int
    type: str
    title: str = ""
    username: str | None = None
    members: dict = field(default_factory=dict)
    """The membership status of each user, keyed by user id."""
    topics: set = field(default_factory=set)
    posts: list = field(default_factory=list)
    change_log: list = field(default_factory=list)
    """Each post, appended every time it is sent or edited."""
    moved_to: int | None = None
    message_count: int = 0

    @property
    def texts(self):
        return [post.text for post in self.posts]

    def allocate_message_id(self):
        """Return the next message id of this chat."""
        self.message_count += 1
        return self.message_count

    def to_json(self):
        """Return this chat as a Bot API `Chat` object."""
        name = {"first_name" if self.type == "private" else "title": self.title}
        return {"id": self.id, "type": self.type, **name}

    def check_access(self):
        """Raise `BotApiError` if the chat has migrated or the bot is not a member."""
        status = self.members.get(BOT_USER["id"], "left")
        if self.moved_to:
            reason = "Bad Request: group chat was upgraded to a supergroup chat"
            raise BotApiError(400, reason, migrate_to_chat_id=self.moved_to)
        if self.type == "private" and status != "member":
            reason = (
                "was blocked by the" if status == "kicked" else "can't initiate conversation with a"
            )
            raise BotApiError(403, f"Forbidden: bot {reason} user")
        if status in ("kicked", "left"):
            reason = "was kicked from" if status == "kicked" else "is not a member of"
            raise BotApiError(403, f"Forbidden: bot {reason} the {self.type} chat")

    def add_post(self, thread, **content):
        """Append and return a post with `content` in the forum topic `thread`."""
        if self.members[BOT_USER["id"]] == "restricted":
            raise make_bad_request("not enough rights to send text messages to the chat")
        if thread and int(thread) not in self.topics:
            raise make_bad_request("message thread not found")
        post = Post(self, self.allocate_message_id(), thread=thread and int(thread), **content)
        self.posts.append(post)
        self.change_log.append(post)
        return post

    def find_post(self, message_id):
        """Return the post with `message_id`, or None if it is missing or deleted."""
        matches = (post for post in reversed(self.posts) if post.id == int(message_id))
        return next((post for post in matches if not post.is_deleted), None)


def make_thread_fields(thread):
    """Return the `Message` fields for the forum topic `thread`, if there is one."""
    return {"message_thread_id": thread, "is_topic_message": True} if thread else {}
