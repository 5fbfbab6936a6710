"""Worker processes and caches that keep model computation off the event loop."""
