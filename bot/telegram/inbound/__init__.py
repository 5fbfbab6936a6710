"""The inbound path: receiving, authorizing, storing and processing Telegram updates."""
