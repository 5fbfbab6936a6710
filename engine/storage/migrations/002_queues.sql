-- Updates accepted from Telegram. Handling one blanks all but its key and time, which stay for as
-- long as Telegram might deliver it again.
CREATE TABLE inbox (
    key      TEXT PRIMARY KEY,
    received INTEGER NOT NULL,            -- nanoseconds; gives the order
    chat     TEXT,
    person   TEXT,
    payload  TEXT,                        -- JSON
    restarts INTEGER NOT NULL DEFAULT 0   -- times that a new process has taken it up
) WITHOUT ROWID;

-- Bot API calls still to be made. A row is deleted once its call is over.
CREATE TABLE outbox (
    id      INTEGER PRIMARY KEY,          -- nanoseconds; gives the order
    chat    TEXT NOT NULL,
    person  TEXT,                         -- whose turn queued it
    -- waiting: no sender knows of it yet. sending: it may have arrived, and must not go twice.
    state   TEXT NOT NULL CHECK (state IN ('waiting', 'taken', 'sending')),
    payload TEXT NOT NULL                 -- JSON
);

-- Open Telegram polls. A vote names only the poll's id.
CREATE TABLE telegram_polls (
    id      TEXT PRIMARY KEY,
    chat    TEXT NOT NULL,
    kind    TEXT NOT NULL,
    thread  INTEGER,
    key     TEXT NOT NULL,
    message INTEGER NOT NULL
) WITHOUT ROWID;
