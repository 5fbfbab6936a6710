"""Export of all data stored about a user as a ZIP archive."""

import io
import json
from collections.abc import Collection, Mapping, Sequence
from zipfile import ZIP_DEFLATED, ZipFile

from docentbot.engine.domain.interaction import Interaction
from docentbot.engine.exporters import docent_csv
from docentbot.engine.exporters.letterboxd import write_letterboxd_files


def build_export_archive(
    interactions: Sequence[Interaction],
    film_shelves: Collection[str],
    records: Mapping[str, object],
) -> tuple[bytes, list[str]]:
    """Return the content of the ZIP archive and the names of its files.

    `interactions` on `film_shelves` are also written in Letterboxd's format. `records` contains the
    user's rows from every database table.
    """
    files = {
        docent_csv.DOCENT_CSV_NAME: docent_csv.write_docent_csv(interactions),
        **write_letterboxd_files(
            [interaction for interaction in interactions if interaction.shelf in film_shelves]
        ),
        "everything.json": json.dumps(records, ensure_ascii=False, indent=1, default=repr).encode(
            errors="replace"
        ),
    }
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue(), list(files)
