"""The minimum age that an age rating or a library's audience label implies."""

import re

# US film and television ratings, the BBFC's lettered ones, and audiences in library catalogs.
_MIN_AGE_BY_LABEL = {
    label: age
    for age, labels in {
        3: "g, tv-g, tv-y, u, all ages, preschool, picture book",
        7: "tv-y7, children, juvenile, junior",
        8: "pg, tv-pg, gp, middle grade",
        13: "pg-13, teen, young adult, ya",
        14: "tv-14",
        17: "r, tv-ma",
        18: "nc-17, x, adult",
    }.items()
    for label in labels.split(", ")
}
_NUMERIC_RATING = re.compile(r"(?:[a-z]+[ -]?)?(1?\d)(?:\+|a|-1?\d)?")


def get_min_age(certification: str | None) -> int | None:
    """Return the age for `certification`, such as `PG-13`, `FSK 12` or `9+`; None if unrated."""
    label = (certification or "").strip().lower()
    if label in _MIN_AGE_BY_LABEL:
        return _MIN_AGE_BY_LABEL[label]
    match = _NUMERIC_RATING.fullmatch(label)
    return max(int(match[1]), _MIN_AGE_BY_LABEL["all ages"]) if match else None
