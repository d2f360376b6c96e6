-- What polls and webhooks need to know of a pull request, without reading its request.
CREATE TABLE pull_requests (
    request_id TEXT PRIMARY KEY REFERENCES requests (id),
    repository TEXT NOT NULL,
    number     BIGINT NOT NULL,
    head       TEXT NOT NULL,
    footing    TEXT NOT NULL,   -- JSON
    is_blocked BIGINT NOT NULL, -- 1 unless all that it waits for is a review
    comment_id BIGINT,          -- our one comment
    comment    TEXT             -- what it says
);
CREATE INDEX pull_requests_by_number ON pull_requests (repository, number);
CREATE INDEX pull_requests_by_head ON pull_requests (head);

-- Approved requests merge into one branch one at a time, in the order of their place.
CREATE TABLE merge_line (
    request_id TEXT PRIMARY KEY REFERENCES requests (id),
    branch     TEXT NOT NULL, -- repository:branch
    place      BIGINT NOT NULL
);
CREATE INDEX merge_line_by_branch ON merge_line (branch, place);
