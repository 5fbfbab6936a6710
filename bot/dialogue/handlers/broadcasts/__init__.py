"""Scheduled posts: campaigns for a group or channel, and digests for a user."""

from docentbot.bot.dialogue.handlers.broadcasts import controls, posts, publishing
from docentbot.bot.dialogue.router import Router

router = Router(controls.router, posts.router, publishing.router)
