"""The entry point for running the `docent` command with `python -m`."""

from docentbot.bot.cli import main

if __name__ == "__main__":
    main()
