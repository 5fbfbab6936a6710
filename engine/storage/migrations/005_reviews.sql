-- Review text moves to a table of its own, so that reading `entries` does not read it.
PRAGMA secure_delete = ON;  -- No copy of the text may stay in the freed pages.

CREATE TABLE reviews (
    person    TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    review_id TEXT NOT NULL,  -- a hash of the text
    text      TEXT NOT NULL,
    PRIMARY KEY (person, review_id)
);
ALTER TABLE entries ADD COLUMN review_id TEXT;
ALTER TABLE entries ADD COLUMN review_length INTEGER NOT NULL DEFAULT 0;
INSERT OR IGNORE INTO reviews
    SELECT person, hash_review(review), review FROM entries WHERE review NOT NULL;
UPDATE entries SET review_id = hash_review(review), review_length = length(review), review = NULL
    WHERE review NOT NULL;
ALTER TABLE entries DROP COLUMN review;
CREATE INDEX entries_by_review ON entries (person, review_id) WHERE review_id NOT NULL;

-- The reviews that an undo step refers to. Older steps have the text in their JSON instead.
CREATE TABLE undo_reviews (
    step      INTEGER NOT NULL REFERENCES undo_steps ON DELETE CASCADE,
    review_id TEXT NOT NULL,
    PRIMARY KEY (step, review_id)
) WITHOUT ROWID;

-- The characters of a step's JSON, and of the reviews that it replaced.
ALTER TABLE undo_steps ADD COLUMN size INTEGER NOT NULL DEFAULT 0;
UPDATE undo_steps SET size = length(entries);
DROP INDEX undo_steps_by_person;
CREATE INDEX undo_steps_by_person ON undo_steps (person, step, size);
