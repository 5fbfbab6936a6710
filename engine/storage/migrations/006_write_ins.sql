-- Titles that a group nominated and its shelf lacked. Kept while nominated, or once they have won.
CREATE TABLE club_write_ins (
    chat    TEXT NOT NULL,
    shelf   TEXT NOT NULL,
    item    TEXT NOT NULL,
    title   TEXT NOT NULL,
    year    INTEGER,
    creator TEXT,
    hints   TEXT NOT NULL,  -- JSON, as in `entries`
    PRIMARY KEY (chat, shelf, item)
) WITHOUT ROWID;
