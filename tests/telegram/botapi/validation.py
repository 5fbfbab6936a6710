"""Validation of text and buttons against Telegram's limits."""

import html
import json
import re

ALLOWED_TAGS = {"b", "strong", "i", "em", "u", "ins", "s", "strike", "del", "a", "code", "pre"}
ALLOWED_TAGS |= {"tg-spoiler", "blockquote"}
_TAG_PATTERN = re.compile(r"""<(/?)([\w-]*)((?:\s+[\w-]+(?:="[^"]*"|='[^']*')?)*)\s*(>?)""")
# Telegram decodes only numeric references and these four named references.
_REFERENCE_PATTERN = re.compile(r"&(?:lt|gt|amp|quot|#\d+|#x[0-9a-fA-F]+);")


class BotApiError(Exception):
    """An error response of the Bot API."""

    def __init__(self, code, description, **parameters):
        self.code, self.description, self.parameters = code, description, parameters


def make_bad_request(reason):
    """Return a 400 Bad Request error with `reason`."""
    return BotApiError(400, f"Bad Request: {reason}")


def count_utf16_units(text):
    """Return the length of `text` in UTF-16 code units."""
    return len(text.encode("utf-16-le")) // 2


def parse_message_text(source, parse_mode, limit=4096):
    """Validate `source` against `parse_mode` and `limit`, and return its visible text."""
    if len(source.encode()) > 32768:
        raise make_bad_request("text is too long")
    if parse_mode not in (None, "HTML"):
        raise make_bad_request("unsupported parse_mode")
    text = (_parse_html(source) if parse_mode else source).strip()
    if count_utf16_units(text) > limit:
        raise make_bad_request(
            "message is too long" if limit == 4096 else "message caption is too long"
        )
    if not text and limit == 4096:
        raise make_bad_request("message text is empty")
    return text


def _parse_html(source):
    """Validate the tags in `source` and return its text without them."""
    open_tags, entity_count = [], 0
    for tag in _TAG_PATTERN.finditer(source):
        is_closing, name, _, end = tag.groups()
        name, location = name.lower(), f"at byte offset {tag.start()}"
        if is_closing and not open_tags:
            raise make_bad_request(f"can't parse entities: Unexpected end tag {location}")
        if is_closing and (expected := open_tags.pop()) != name:
            raise make_bad_request(
                f'can\'t parse entities: Unmatched end tag {location}, expected "</{expected}>"'
            )
        if name not in ALLOWED_TAGS:
            raise make_bad_request(
                f'can\'t parse entities: Unsupported start tag "{name}" {location}'
            )
        if not end:
            raise make_bad_request(f"can't parse entities: Unclosed start tag {location}")
        if not is_closing:
            open_tags.append(name)
            entity_count += 1
    if open_tags:
        reason = f'Can\'t find end tag corresponding to start tag "{open_tags[-1]}"'
        raise make_bad_request(f"can't parse entities: {reason}")
    if entity_count > 100:
        raise make_bad_request("ENTITIES_TOO_LONG")
    return _REFERENCE_PATTERN.sub(
        lambda reference: html.unescape(reference[0]), _TAG_PATTERN.sub("", source)
    )


def parse_keyboard(markup):
    """Validate the JSON inline keyboard `markup` and return its rows."""
    rows = json.loads(markup)["inline_keyboard"] if markup else []
    if sum(map(len, rows)) > 100 or any(len(row) > 8 for row in rows):
        raise make_bad_request("reply markup is too long")
    for button in (button for row in rows for button in row):
        if not button.get("text") or ("url" in button) == ("callback_data" in button):
            raise make_bad_request("text buttons are unallowed in the inline keyboard")
        if "url" in button:
            if not is_http_url(button["url"]):
                raise make_bad_request("BUTTON_URL_INVALID")
        elif not 1 <= len((button["callback_data"] or "").encode()) <= 64:
            raise make_bad_request("BUTTON_DATA_INVALID")
    return rows


def is_http_url(text):
    """Return whether `text` is an HTTP or HTTPS URL with a dotted host name."""
    return bool(re.fullmatch(r"https?://[\w-]+(\.[\w-]+)+(/\S*)?", text))
