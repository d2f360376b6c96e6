-- Rows are only ever added.
CREATE TABLE audit (
    id         BIGINT PRIMARY KEY,
    at         BIGINT NOT NULL,
    action     TEXT NOT NULL,
    outcome    TEXT NOT NULL,
    requester  TEXT,          -- in lower case, as is the next
    actor      TEXT,
    request_id TEXT,
    parent_id  TEXT,
    resources  TEXT NOT NULL, -- their keys, each between spaces
    words      TEXT NOT NULL, -- all of its text in lower case, for searching
    scopes     TEXT NOT NULL, -- JSON; empty when it is for the admins of everything
    body       TEXT NOT NULL  -- JSON
);
CREATE INDEX audit_by_time ON audit (at);
CREATE INDEX audit_by_request ON audit (request_id);
CREATE INDEX audit_by_parent ON audit (parent_id);
CREATE INDEX audit_by_scopes ON audit (scopes);

-- A resource has a row from the warning of its expiry on.
CREATE TABLE expiries (
    resource   TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL,
    tried_at   BIGINT,          -- when its deletion was last asked for
    request_id TEXT REFERENCES requests (id) -- null when that was refused
);

-- Quotas look for the requests that Git may not show yet.
CREATE INDEX requests_by_update ON requests (updated_at);
