"""The steps of an import, which `handlers/importing.py` loads on first use."""
