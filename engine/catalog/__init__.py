"""The read side of a built shelf: its catalog, rating matrix and manifest."""
