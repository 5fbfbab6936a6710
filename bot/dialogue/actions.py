"""Actions triggered by buttons and timers, and their serialization as callback data."""

from dataclasses import dataclass
from hashlib import blake2b
from urllib.parse import unquote

from docentbot.engine.storage.callback_data import load_callback_data, save_callback_data
from docentbot.engine.storage.database import UnitOfWork

MAX_CALLBACK_DATA_BYTES = 64


@dataclass(frozen=True, slots=True)
class Action:
    """A deferred handler call: the handler's `verb`, a shelf and string arguments."""

    verb: str
    """A `Verb` or `TimerVerb`, or any string if parsed from untrusted callback data."""
    shelf: str
    """The shelf on which the action was created, and on which an old button still acts."""
    arguments: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = (self.verb, self.shelf, *self.arguments)
        return "|".join(part.replace("%", "%25").replace("|", "%7C") for part in parts)

    @classmethod
    def parse(cls, text: str) -> Action:
        """Return the action that `text` serializes. This is the inverse of `str`."""
        verb, *parts = map(unquote, text.split("|"))
        return cls(verb, parts[0] if parts else "", tuple(parts[1:]))


def encode_callback_data(unit_of_work: UnitOfWork, action: Action, owner_id: str | None) -> str:
    """Serialize `action`. If it is too long, store it under `owner_id` and return its key."""
    data = str(action)
    if len(data.encode()) <= MAX_CALLBACK_DATA_BYTES:
        return data
    key = "#" + blake2b(f"{owner_id}|{data}".encode(), digest_size=12).hexdigest()
    save_callback_data(unit_of_work, key, owner_id, data)
    return key


async def decode_callback_data(unit_of_work: UnitOfWork, data: str) -> Action:
    """Return the action for the callback `data`, looking it up if `data` is a key."""
    if data.startswith("#"):
        data = await load_callback_data(unit_of_work, data) or ""
    return Action.parse(data)
