"""Explicit JSON keys for stored fields whose Python name differs from the released key."""

lazy from pydantic import ConfigDict


def configure_stored_keys(**keys: str) -> ConfigDict:
    """Return a config that reads and writes each field in `keys` under the given JSON key.

    Other fields use their name. Pydantic ignores unknown keys, so a stored field that is renamed
    without an entry here is silently reset to its default.
    """
    # A literal, because calling `ConfigDict` would import pydantic into every user of the engine.
    return {
        "alias_generator": lambda field_name: keys.get(field_name, field_name),
        "validate_by_name": True,
        "serialize_by_alias": True,
    }
