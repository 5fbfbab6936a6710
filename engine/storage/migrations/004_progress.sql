ALTER TABLE entries ADD COLUMN in_progress INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entries ADD COLUMN reviewed_at REAL;  -- NULL for an imported review
