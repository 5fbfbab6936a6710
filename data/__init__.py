"""The starter shelves and lexicons, each with its terms."""
