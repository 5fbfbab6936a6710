"""Title matching and search over a shelf's catalog."""
