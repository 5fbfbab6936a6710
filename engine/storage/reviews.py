"""The text of users' reviews, stored once and referred to by interactions and undo steps."""

import json
from collections.abc import Collection, Mapping
from itertools import batched

from docentbot.engine.storage.database import UnitOfWork

# Other turns share the reader connection, and run between batches.
_BATCH_SIZE = 200


async def load_review_texts(
    unit_of_work: UnitOfWork, user_id: str, review_ids: Collection[str], max_length: int | None
) -> dict[str, str]:
    """Return the texts of `review_ids` of `user_id` by id, cut to `max_length` if it is given."""
    texts: dict[str, str] = {}
    for batch in batched(review_ids, _BATCH_SIZE, strict=False):
        rows = await unit_of_work.fetch_rows(
            """SELECT review_id, iif(?1, substr(text, 1, ?1), text) FROM reviews
            WHERE person = ?2 AND review_id IN (SELECT value FROM json_each(?3))""",
            (max_length, user_id, json.dumps(batch)),
        )
        texts.update(rows)
    return texts


def save_review_texts(unit_of_work: UnitOfWork, user_id: str, texts: Mapping[str, str]) -> None:
    """Store `texts`, keyed by review id, for `user_id`."""
    for review_id, text in texts.items():
        unit_of_work.queue_write(
            "INSERT OR IGNORE INTO reviews VALUES (?, ?, ?)", (user_id, review_id, text)
        )


def delete_unreferenced_reviews(unit_of_work: UnitOfWork, user_id: str) -> None:
    """Delete the reviews of `user_id` that no interaction or undo step refers to."""
    unit_of_work.queue_write(
        """DELETE FROM reviews WHERE person = ?1
        AND review_id NOT IN
            (SELECT review_id FROM entries WHERE person = ?1 AND review_id NOT NULL)
        AND review_id NOT IN
            (SELECT review_id FROM undo_steps JOIN undo_reviews USING (step) WHERE person = ?1)""",
        (user_id,),
    )
