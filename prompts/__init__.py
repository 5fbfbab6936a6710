"""Every sentence the docent says, as Jinja2 macros."""
