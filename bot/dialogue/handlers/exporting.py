"""/export: all data stored about a user, in one ZIP archive."""

from docentbot.bot.dialogue.context import TurnContext
from docentbot.bot.dialogue.replies import Attachment
from docentbot.bot.dialogue.router import Router
from docentbot.bot.dialogue.views.keyboards import create_picks_button
from docentbot.engine.storage.privacy import export_user_data
lazy from docentbot.engine.exporters.archive import build_export_archive

router = Router()

EXPORT_FILE_NAME = "docent-export.zip"


@router.register_command("export")
async def handle_export_command(turn: TurnContext, text: str) -> None:
    """Send the user a ZIP archive of their interactions and other stored records."""
    user = turn.user
    interactions = await turn.load_reviews(
        interaction
        for shelf in user.shelves
        for interaction in user.get_interactions(shelf).values()
    )
    film_shelves = [
        shelf
        for shelf in filter(turn.curators.has_shelf, user.shelves)
        if turn.curators.shelves.get_medium(shelf) == "film"
    ]
    records = await export_user_data(turn.unit_of_work, user.id)
    content, file_names = await turn.compute.run(
        build_export_archive, interactions, film_shelves, records
    )
    turn.send_message(
        "privacy.exported",
        [[create_picks_button(turn)]],
        document=Attachment(EXPORT_FILE_NAME, content),
        count=len(interactions),
        file_names=file_names,
    )
