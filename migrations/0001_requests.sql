-- One schema for SQLite and PostgreSQL, so every column is TEXT or BIGINT.
-- Times are milliseconds since the epoch. Columns marked JSON hold types from src/model.

CREATE TABLE requests (
    id           TEXT PRIMARY KEY,
    parent_id    TEXT REFERENCES requests (id),
    phase        TEXT NOT NULL,
    version      BIGINT NOT NULL, -- for compare-and-set
    revision     BIGINT NOT NULL, -- the current one
    requester_id TEXT NOT NULL,
    requester    TEXT NOT NULL,   -- JSON
    actor_id     TEXT,
    actor        TEXT,            -- JSON
    repository   TEXT NOT NULL,
    base_branch  TEXT NOT NULL,
    progress     TEXT NOT NULL,   -- JSON
    created_at   BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL
);
CREATE INDEX requests_by_parent ON requests (parent_id);
CREATE INDEX requests_by_phase ON requests (phase);
CREATE INDEX requests_by_requester ON requests (requester_id);

CREATE TABLE revisions (
    request_id TEXT NOT NULL REFERENCES requests (id),
    number     BIGINT NOT NULL,
    body       TEXT NOT NULL, -- JSON
    created_at BIGINT NOT NULL,
    PRIMARY KEY (request_id, number)
);

CREATE TABLE changes (
    request_id    TEXT NOT NULL,
    revision      BIGINT NOT NULL,
    position      BIGINT NOT NULL,
    resource      TEXT NOT NULL, -- control plane/product/namespace/name
    control_plane TEXT NOT NULL,
    product       TEXT NOT NULL,
    namespace     TEXT NOT NULL, -- '-' for none
    scopes        TEXT NOT NULL, -- JSON
    body          TEXT NOT NULL, -- JSON
    PRIMARY KEY (request_id, revision, position),
    FOREIGN KEY (request_id, revision) REFERENCES revisions (request_id, number)
);
CREATE INDEX changes_by_resource ON changes (resource);
CREATE INDEX changes_by_scopes ON changes (scopes);

CREATE TABLE dependencies (
    request_id TEXT NOT NULL REFERENCES requests (id),
    after_id   TEXT NOT NULL,
    PRIMARY KEY (after_id, request_id)
);

-- Resource names and file paths, held from submit until the merge.
CREATE TABLE reservations (
    name       TEXT PRIMARY KEY,
    request_id TEXT NOT NULL REFERENCES requests (id)
);
CREATE INDEX reservations_by_request ON reservations (request_id);

-- Address ranges, held until the request is done.
CREATE TABLE address_ranges (
    request_id TEXT NOT NULL REFERENCES requests (id),
    resource   TEXT NOT NULL,
    scope      TEXT NOT NULL, -- JSON
    network    TEXT NOT NULL
);
CREATE INDEX address_ranges_by_request ON address_ranges (request_id);

CREATE TABLE idempotency_keys (
    caller      TEXT NOT NULL,
    name        TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    request_id  TEXT NOT NULL REFERENCES requests (id),
    created_at  BIGINT NOT NULL,
    PRIMARY KEY (caller, name)
);

CREATE TABLE jobs (
    kind         TEXT NOT NULL,
    subject      TEXT NOT NULL,
    run_at       BIGINT NOT NULL,
    failures     BIGINT NOT NULL DEFAULT 0,
    wakes        BIGINT NOT NULL DEFAULT 0, -- tells a wake during a run from one before it
    lease        TEXT,
    leased_until BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, subject)
);
CREATE INDEX jobs_by_time ON jobs (kind, run_at);

CREATE TABLE events (
    id         BIGINT PRIMARY KEY,
    at         BIGINT NOT NULL,
    request_id TEXT,
    parent_id  TEXT,
    scopes     TEXT NOT NULL, -- JSON
    news       TEXT NOT NULL  -- JSON
);
CREATE INDEX events_by_request ON events (request_id);
CREATE INDEX events_by_parent ON events (parent_id);

-- Every write locks this row first, so event ids follow the order of commits.
CREATE TABLE event_clock (last_id BIGINT NOT NULL);
INSERT INTO event_clock (last_id) VALUES (0);

-- The health last announced, so that a restart does not announce it again.
CREATE TABLE resource_health (
    resource TEXT PRIMARY KEY,
    health   TEXT NOT NULL,
    scope    TEXT NOT NULL -- JSON
);

-- The one job that never ends: announcing changes of health.
INSERT INTO jobs (kind, subject, run_at) VALUES ('announce', '', 0);
