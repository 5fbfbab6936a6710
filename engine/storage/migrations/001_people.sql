CREATE TABLE people (
    person      TEXT PRIMARY KEY,
    name        TEXT NOT NULL,
    shelf       TEXT NOT NULL,
    preferences TEXT NOT NULL,  -- JSON
    notes       TEXT NOT NULL   -- JSON: where each topic of the conversation stands
) WITHOUT ROWID;

-- Everything that a person has said about one title.
CREATE TABLE entries (
    person    TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    shelf     TEXT NOT NULL,
    item      TEXT NOT NULL,
    title     TEXT NOT NULL,
    year      INTEGER,
    creator   TEXT,
    hints     TEXT,
    former    TEXT,
    stars     REAL CHECK (stars BETWEEN 0.5 AND 5),
    rated_at  REAL,
    seen      INTEGER,
    saved_at  REAL,
    dismissed INTEGER NOT NULL,
    marked    INTEGER NOT NULL,
    muted     INTEGER NOT NULL,
    review    TEXT,
    PRIMARY KEY (person, shelf, item)
) WITHOUT ROWID;

CREATE TABLE undo_steps (
    step        INTEGER PRIMARY KEY,
    person      TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    description TEXT NOT NULL,
    preferences TEXT,           -- JSON, as they were; NULL if the step left them alone
    entries     TEXT NOT NULL   -- JSON: [shelf, item, the entry as it was or null]
);
CREATE INDEX undo_steps_by_person ON undo_steps (person, step);

-- The slow per-person fits. A cache: any row can be made again.
CREATE TABLE studies (
    person      TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    shelf       TEXT NOT NULL,
    version     TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    study       TEXT NOT NULL,  -- JSON
    PRIMARY KEY (person, shelf)
);

CREATE TABLE surveys (
    person             TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    shelf              TEXT NOT NULL,
    offered_at         REAL NOT NULL,
    novelty            INTEGER NOT NULL,
    diversity          INTEGER NOT NULL,
    satisfaction       INTEGER NOT NULL,
    measured_diversity REAL NOT NULL,
    PRIMARY KEY (person, offered_at)
) WITHOUT ROWID;

-- Button data too long for Telegram's 64 bytes.
CREATE TABLE long_buttons (
    key    TEXT PRIMARY KEY,
    person TEXT,
    data   TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE alarms (
    chat   TEXT NOT NULL,
    key    TEXT NOT NULL,
    kind   TEXT NOT NULL,
    thread INTEGER,
    due    REAL NOT NULL,
    action TEXT NOT NULL,
    PRIMARY KEY (chat, key)
) WITHOUT ROWID;
CREATE INDEX alarms_by_time ON alarms (due);

-- An import that awaits its confirmation.
CREATE TABLE pending_imports (
    person  TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    token   TEXT NOT NULL,
    sent_at REAL NOT NULL,
    history TEXT NOT NULL  -- JSON: the rows as read, which hold no private notes
);
