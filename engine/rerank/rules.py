"""Rules that demote or exclude companion books, adaptations and titles in unfamiliar scripts."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from docentbot.engine.domain.arrays import Ints, Mask
from docentbot.engine.domain.items import Item
from docentbot.engine.ranking.registry import ModelRegistry
from docentbot.engine.ranking.user_context import UserContext

MAX_SCRIPT_SAMPLE_SIZE = 100


def mask_companion_books(models: ModelRegistry, authors: Sequence[str], indices: Ints) -> Mask:
    """Return a mask over `indices` of the books whose first author is not in `authors`."""
    if not authors or models.shelf.medium != "book":
        return np.zeros(len(indices), dtype=bool)
    names = {name.casefold() for name in authors}
    first_authors = (models.catalog.get_item(index).creators[:1] for index in indices.tolist())
    return np.array(
        [names.isdisjoint(map(str.casefold, first_author)) for first_author in first_authors],
        dtype=bool,
    )


def mask_duplicate_versions(user: UserContext, authors: Sequence[str]) -> Mask:
    """Return the mask of the books by `authors` that repeat another one's main title.

    The primary version is not masked, unless `user` has read any of the versions.
    """
    models = user.models
    mask = np.zeros(len(models.catalog), dtype=bool)
    if not authors or models.shelf.medium != "book":
        return mask
    author_indices = models.catalog.find_by_credit(authors[0])
    order = np.lexsort(
        (
            -models.item_statistics.popularity[author_indices],
            mask_companion_books(models, authors, author_indices),
        )
    )
    versions = defaultdict(list)
    for index in author_indices[order].tolist():
        item = models.catalog.get_item(index)
        versions[item.title.partition(":")[0].casefold(), item.series_number or 1].append(index)
    for group in versions.values():
        mask[group[1:] if user.is_unseen[group].all() else group] = True
    return mask


def mask_unfamiliar_scripts(items: Sequence[Item], users: Sequence[UserContext]) -> Mask:
    """Return a mask of the `items` whose script is not their commonest, nor a favorite's.

    The favorites are those of `users`. Collaborative filtering mixes translations: Elif Shafak's
    readers in English resemble her readers in Arabic.
    """
    if all(item.title.isascii() for item in items):
        return np.zeros(len(items), dtype=bool)
    scripts = [_detect_script(item) for item in items]
    familiar_scripts = {"", Counter(scripts).most_common(1)[0][0]}
    for user in users:
        if familiar_scripts.issuperset(scripts):
            break
        favorite_indices = user.answers.rated[user.favorite_rows[:MAX_SCRIPT_SAMPLE_SIZE]]
        familiar_scripts.update(
            _detect_script(user.models.catalog.get_item(index)) for index in favorite_indices
        )
    return np.array([script not in familiar_scripts for script in scripts])


def _detect_script(item: Item) -> str:
    """Return the Unicode script, such as LATIN, of the first letter in the title of `item`.

    Return an empty string if the title has no letter.
    """
    letter = next(filter(str.isalpha, item.title), None)
    return unicodedata.name(letter, "").partition(" ")[0] if letter else ""
