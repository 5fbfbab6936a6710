-- A movie night or book club under way. Whatever concerns one person is in the next two tables.
CREATE TABLE nights (
    night  TEXT PRIMARY KEY,
    chat   TEXT NOT NULL,
    shelf  TEXT NOT NULL,
    thread INTEGER,
    plan   TEXT NOT NULL,  -- JSON
    UNIQUE (chat, shelf)
);

CREATE TABLE night_guests (
    night      TEXT NOT NULL REFERENCES nights ON DELETE CASCADE,
    person     TEXT NOT NULL,
    name       TEXT NOT NULL,
    is_host    INTEGER NOT NULL,
    nomination TEXT,
    PRIMARY KEY (night, person)
);

CREATE TABLE night_votes (
    night  TEXT NOT NULL REFERENCES nights ON DELETE CASCADE,
    person TEXT NOT NULL,
    item   TEXT NOT NULL,
    PRIMARY KEY (night, person)
) WITHOUT ROWID;

CREATE TABLE club_winners (
    chat   TEXT NOT NULL,
    shelf  TEXT NOT NULL,
    item   TEXT NOT NULL,
    title  TEXT NOT NULL,
    year   INTEGER,
    won_at REAL NOT NULL,
    PRIMARY KEY (chat, shelf, item)
) WITHOUT ROWID;

-- Titles that drew no vote or were swapped out, and are not proposed for a while.
CREATE TABLE club_rests (
    chat  TEXT NOT NULL,
    shelf TEXT NOT NULL,
    item  TEXT NOT NULL,
    until REAL NOT NULL,
    PRIMARY KEY (chat, shelf, item)
) WITHOUT ROWID;

-- How many nights running someone has lost out.
CREATE TABLE club_losses (
    chat   TEXT NOT NULL,
    shelf  TEXT NOT NULL,
    person TEXT NOT NULL,
    losses INTEGER NOT NULL,
    PRIMARY KEY (chat, shelf, person)
) WITHOUT ROWID;

-- Someone who lets friends follow them. Others' rows name them only by the random `share`.
CREATE TABLE shares (
    share  TEXT PRIMARY KEY,
    person TEXT NOT NULL UNIQUE REFERENCES people ON DELETE CASCADE,
    invite TEXT UNIQUE  -- the secret in their link; NULL once revoked
) WITHOUT ROWID;

CREATE TABLE follows (
    follow TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    share  TEXT NOT NULL REFERENCES shares ON DELETE CASCADE,
    UNIQUE (person, share)
);
CREATE INDEX follows_by_share ON follows (share);

-- A broadcast, or in a private chat a digest. Its next time is a row of `alarms`.
CREATE TABLE schedules (
    chat     TEXT NOT NULL,
    thread   INTEGER NOT NULL,  -- 0 outside forum topics
    kind     TEXT NOT NULL,
    title    TEXT NOT NULL,
    settings TEXT NOT NULL,     -- JSON
    PRIMARY KEY (chat, thread)
) WITHOUT ROWID;

-- Who runs a broadcast from their private chat, and so hears when it is in trouble.
CREATE TABLE schedule_keepers (
    chat   TEXT NOT NULL,
    person TEXT NOT NULL,
    PRIMARY KEY (chat, person)
) WITHOUT ROWID;

-- Every title that a broadcast or digest has shown. It outlives the schedule.
CREATE TABLE exhibited (
    chat    TEXT NOT NULL,
    shelf   TEXT NOT NULL,
    item    TEXT NOT NULL,
    post    INTEGER NOT NULL,
    angle   TEXT NOT NULL,
    subject TEXT NOT NULL,
    PRIMARY KEY (chat, shelf, item)
) WITHOUT ROWID;

CREATE TABLE exhibit_votes (
    chat   TEXT NOT NULL,
    shelf  TEXT NOT NULL,
    item   TEXT NOT NULL,
    person TEXT NOT NULL,
    liked  INTEGER NOT NULL,
    PRIMARY KEY (chat, shelf, item, person)
) WITHOUT ROWID;
