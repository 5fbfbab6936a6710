"""The JSON that a language model returns for a message. Its schema is the response format."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from docentbot.engine.nlu.intents import Intent

MAX_TITLE_COUNT = 5
MAX_TEXT_LENGTH = 1_000


def _normalize_text(text: str) -> str:
    """Return `text` as one printable line. Raises ValueError past `MAX_TEXT_LENGTH`."""
    # Some endpoints reject a strict schema that has `maxLength`.
    if len(text) > MAX_TEXT_LENGTH:
        raise ValueError(f"The text exceeds {MAX_TEXT_LENGTH} characters")
    return "".join(filter(str.isprintable, " ".join(text.split())))


Text = Annotated[str, AfterValidator(_normalize_text)]


class OutputTitle(BaseModel):
    """A title and its year of release."""

    # A strict schema requires every property, and forbids any other.
    model_config = ConfigDict(extra="forbid")

    title: Text
    year: int | None

    @property
    def label(self) -> str:
        return f"{self.title} ({self.year})" if self.year else self.title


class OutputMention(OutputTitle):
    """A title that the message names or refers to."""

    role: Literal["subject", "example", "excluded"]
    user_opinion: Literal["loved", "liked", "disliked", "hated", "seen"] | None


class ModelOutput(BaseModel):
    """One parsed message."""

    model_config = ConfigDict(extra="forbid")

    english_text: Text
    intent: Intent
    mentions: list[OutputMention] = Field(max_length=MAX_TITLE_COUNT)
    viewer_age: int | None = Field(ge=1, le=120)
    proposed_titles: list[OutputTitle] = Field(max_length=MAX_TITLE_COUNT)
