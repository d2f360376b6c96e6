-- One change to many resources, in waves.
CREATE TABLE campaigns (
    id              TEXT PRIMARY KEY,
    version         BIGINT NOT NULL, -- for compare-and-set
    is_active       BIGINT NOT NULL, -- 1 while the worker has to follow it
    caller          TEXT NOT NULL,
    idempotency_key TEXT,
    fingerprint     TEXT,
    scopes          TEXT NOT NULL,   -- JSON
    body            TEXT NOT NULL    -- JSON
);
CREATE UNIQUE INDEX campaigns_by_key ON campaigns (caller, idempotency_key);
CREATE INDEX campaigns_by_activity ON campaigns (is_active);
