-- What each chat channel has been told, so that it is not told again.
CREATE TABLE sent_notices (
    channel     TEXT NOT NULL,
    subject     TEXT NOT NULL,
    quiet_until BIGINT NOT NULL, -- milliseconds since 1970
    PRIMARY KEY (channel, subject)
);
