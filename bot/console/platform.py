"""The console implementation of the dialogue's `Platform` protocol, with local users and groups."""

from docentbot.bot.dialogue.events import Chat, Sender


def create_local_sender(name: str) -> Sender:
    """Return the sender for the local user `name`."""
    return Sender(f"local:{name.casefold()}", name)


def create_local_group(name: str) -> Chat:
    """Return the chat for the local group `name`."""
    return Chat(f"room:{name.casefold()}", "group", title=name)


class LocalPlatform:
    """A platform without images or deep links, on which every user administers every group."""

    shows_pictures = False
    keeps_polls = False

    def make_start_link(self, payload: str) -> str | None:
        """Return None: the console has no deep links."""
        return None

    async def is_admin(self, chat: Chat, user_id: str) -> bool:
        """Return whether `chat` is a local group, in which every user is an administrator."""
        return chat.id.startswith("room:")

    async def list_admin_ids(self, chat: Chat) -> list[str]:
        """Return no ids, because a local `chat` has no member list."""
        return []

    async def find_chat(self, handle: str) -> Chat | None:
        """Return the local group for `handle` if it has the form `@name`."""
        return create_local_group(handle[1:]) if handle.startswith("@") and handle[1:] else None
