-- What each playbook has tried, so that its limit and its cool-down outlast a restart.
CREATE TABLE fix_attempts (
    resource   TEXT NOT NULL,
    playbook   TEXT NOT NULL,
    at         BIGINT NOT NULL,
    request_id TEXT REFERENCES requests (id),
    refusal    TEXT, -- JSON; set when it became no request
    PRIMARY KEY (resource, playbook, at)
);

-- The manifest with which a resource was last ready, to revert to.
CREATE TABLE ready_manifests (
    resource TEXT PRIMARY KEY,
    body     TEXT NOT NULL -- JSON
);

-- The last event that each outgoing webhook is done with.
CREATE TABLE webhook_cursors (
    name     TEXT PRIMARY KEY,
    event_id BIGINT NOT NULL
);
