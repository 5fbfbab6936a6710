"""The outbound path: converting replies to API requests, then storing, throttling and sending."""
