-- The cause last announced, so that a change of it is news while the health stays the same.
ALTER TABLE resource_health ADD COLUMN cause TEXT;
