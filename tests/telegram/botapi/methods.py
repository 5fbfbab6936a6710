"""The Bot API methods, under Telegram's names. An unknown parameter is an error."""

import json
import re
from itertools import count

from tests.telegram.botapi.chats import BOT_USER
from tests.telegram.botapi.validation import (
    count_utf16_units,
    is_http_url,
    make_bad_request,
    parse_keyboard,
    parse_message_text,
)

_QUERY_EXPIRED_MESSAGE = "query is too old and response timeout expired or query ID is invalid"


class BotApiMethods:
    """The fake server's state and its implementations of the Bot API methods."""

    def __init__(self):
        self.chats = {}
        self.files = {}
        self.menus = {}
        self.open_queries = set()
        self.answers = {}
        """The toast or the inline results sent for each query, keyed by query id."""
        self.unreachable_urls = set()
        self.id_counter = count(1001)

    def resolve_chat(self, chat_id):
        """Return the chat with the id or @username `chat_id`, if the bot may access it."""
        if chat_id.startswith("@"):
            chat = next(
                (
                    candidate
                    for candidate in self.chats.values()
                    if candidate.username == chat_id[1:]
                ),
                None,
            )
        else:
            chat = self.chats.get(int(chat_id))
        if chat is None:
            raise make_bad_request("chat not found")
        chat.check_access()
        return chat

    def getMe(self):
        return BOT_USER | {"can_join_groups": True, "supports_inline_queries": True}

    def setMyCommands(self, commands, scope):
        commands = json.loads(commands)
        if len(commands) > 100:
            raise make_bad_request("BOT_COMMANDS_TOO_MUCH")
        if not all(re.fullmatch(r"[a-z0-9_]{1,32}", command["command"]) for command in commands):
            raise make_bad_request("BOT_COMMAND_INVALID")
        if not all(1 <= len(command["description"]) <= 256 for command in commands):
            raise make_bad_request("BOT_COMMAND_DESCRIPTION_INVALID")
        self.menus[json.loads(scope)["type"]] = [command["command"] for command in commands]
        return True

    def sendMessage(self, chat_id, message_thread_id=None, **content):
        return (
            self.resolve_chat(chat_id)
            .add_post(message_thread_id, **self._parse_text_fields(**content))
            .to_json()
        )

    def editMessageText(self, chat_id, message_id, **content):
        chat, new_fields = self.resolve_chat(chat_id), self._parse_text_fields(**content)
        if (post := chat.find_post(message_id)) is None:
            raise make_bad_request("message to edit not found")
        if post.kind != "text":
            raise make_bad_request("there is no text in the message to edit")
        if post.is_too_old:
            raise make_bad_request("message can't be edited")
        if new_fields.items() <= vars(post).items():
            raise make_bad_request(
                "message is not modified: specified new message content and reply markup"
            )
        vars(post).update(new_fields)
        chat.change_log.append(post)
        return post.to_json()

    def _parse_text_fields(
        self, text="", parse_mode=None, reply_markup=None, link_preview_options="{}"
    ):
        """Validate the parameters of a text message and return them as `Post` fields."""
        poster = json.loads(link_preview_options).get("url")
        if poster and not is_http_url(poster):
            raise make_bad_request("WEBPAGE_URL_INVALID")
        return {
            "text": parse_message_text(text, parse_mode),
            "buttons": parse_keyboard(reply_markup),
            "poster": None if poster in self.unreachable_urls else poster,
        }

    def sendPhoto(self, photo, **parameters):
        if not photo[1].startswith(b"\x89PNG"):
            raise make_bad_request("IMAGE_PROCESS_FAILED")
        return self._send_file("photo", photo, **parameters)

    def sendDocument(self, document, **parameters):
        if not document[1]:
            raise make_bad_request("file must be non-empty")
        return self._send_file("document", document, **parameters)

    def _send_file(
        self, kind, file, chat_id, message_thread_id=None, caption="", parse_mode=None,
        reply_markup=None,
    ):  # fmt: skip
        """Post `file` as a message of `kind` and return the Bot API `Message` object."""
        text, buttons = parse_message_text(caption, parse_mode, 1024), parse_keyboard(reply_markup)
        chat = self.resolve_chat(chat_id)
        post = chat.add_post(message_thread_id, kind=kind, file=file, text=text, buttons=buttons)
        return post.to_json()

    def sendMediaGroup(self, chat_id, media, message_thread_id=None, disable_notification=None):
        chat = self.resolve_chat(chat_id)
        posters = [attachment["media"] for attachment in json.loads(media)]
        if not 2 <= len(posters) <= 10:
            raise make_bad_request("wrong number of messages to send as an album")
        for number, poster in enumerate(posters, start=1):
            if poster in self.unreachable_urls or not is_http_url(poster):
                reason = 'with the error message "WEBPAGE_CURL_FAILED"'
                raise make_bad_request(f"failed to send message #{number} {reason}")
        return [
            chat.add_post(message_thread_id, kind="photo", poster=poster).to_json()
            for poster in posters
        ]

    def sendPoll(self, chat_id, question, options, is_anonymous="true", message_thread_id=None):
        chat, texts = self.resolve_chat(chat_id), [option["text"] for option in json.loads(options)]
        if not 1 <= len(question) <= 300:
            raise make_bad_request("poll question length must not exceed 300")
        if not 1 <= len(texts) <= 12:
            raise make_bad_request("poll can't have more than 12 options")
        if not all(1 <= len(text) <= 100 for text in texts):
            raise make_bad_request("poll options length must not exceed 100")
        if chat.type == "channel" and is_anonymous != "true":
            raise make_bad_request("non-anonymous polls can't be sent to channel chats")
        poll = {
            "id": str(next(self.id_counter)),
            "question": question,
            "options": [
                {"text": text, "voter_count": 0, "persistent_id": str(number)}
                for number, text in enumerate(texts)
            ],
            "total_voter_count": 0,
            "is_closed": False,
            "is_anonymous": is_anonymous == "true",
            "type": "regular",
            "allows_multiple_answers": False,
            "allows_revoting": True,
            "members_only": False,
        }
        return chat.add_post(message_thread_id, kind="poll", text=question, poll=poll).to_json()

    def stopPoll(self, chat_id, message_id):
        post = self.resolve_chat(chat_id).find_post(message_id)
        if not (post and post.poll):
            raise make_bad_request("message with poll to stop not found")
        if post.poll["is_closed"]:
            raise make_bad_request("poll has already been closed")
        post.poll["is_closed"] = True
        return post.poll

    def answerCallbackQuery(self, callback_query_id, text=""):
        if count_utf16_units(text) > 200:
            raise make_bad_request("MESSAGE_TOO_LONG")
        return self._answer_query(callback_query_id, text)

    def answerInlineQuery(self, inline_query_id, results="[]", cache_time="300", is_personal=None):
        results = json.loads(results)
        if len(results) > 50:
            raise make_bad_request("RESULTS_TOO_MUCH")
        if len({result["id"] for result in results}) < len(results):
            raise make_bad_request("RESULT_ID_DUPLICATE")
        for result in results:
            if "thumbnail_url" in result and not is_http_url(result["thumbnail_url"]):
                raise make_bad_request("WEBDOCUMENT_URL_INVALID")
            content = result["input_message_content"]
            result["text"] = parse_message_text(content["message_text"], content.get("parse_mode"))
            result["is_personal"] = is_personal == "true"
        return self._answer_query(inline_query_id, results)

    def _answer_query(self, query_id, answer):
        """Record `answer` for `query_id`, which must be an open query."""
        if query_id not in self.open_queries:
            raise make_bad_request(_QUERY_EXPIRED_MESSAGE)
        self.open_queries.remove(query_id)
        self.answers[query_id] = answer
        return True

    def getFile(self, file_id):
        if file_id not in self.files:
            raise make_bad_request("invalid file_id")
        if (size := len(self.files[file_id])) > 20 * 2**20:
            raise make_bad_request("file is too big")
        path = f"documents/{file_id}"
        return {"file_id": file_id, "file_unique_id": file_id, "file_size": size, "file_path": path}

    def getChat(self, chat_id):
        return self.resolve_chat(chat_id).to_json()

    def getChatMember(self, chat_id, user_id):
        chat, user_id = self.resolve_chat(chat_id), int(user_id)
        if user_id != BOT_USER["id"] and chat.members[BOT_USER["id"]] != "administrator":
            raise make_bad_request("CHAT_ADMIN_REQUIRED")
        return make_chat_member(chat, user_id)

    def getChatAdministrators(self, chat_id):
        chat = self.resolve_chat(chat_id)
        members = [make_chat_member(chat, user_id) for user_id in chat.members]
        return [
            chat_member
            for chat_member in members
            if chat_member["status"] in ("creator", "administrator")
        ]


def make_chat_member(chat, user_id):
    """Return the Bot API `ChatMember` object for `user_id` in `chat`.

    The status "moderator" denotes a channel administrator without permission to post.
    """
    status = chat.members.get(user_id, "left")
    user = {"id": user_id, "is_bot": user_id == BOT_USER["id"], "first_name": "Member"}
    if chat.type == "channel" and status in ("administrator", "moderator"):
        return {"user": user, "status": "administrator", "can_post_messages": status != "moderator"}
    restrictions = {"is_member": True, "can_send_messages": False} if status == "restricted" else {}
    return {"user": user, "status": status, **restrictions}
