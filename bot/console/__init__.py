"""The console front end: an interactive terminal, or JSON lines."""
