-- When a request came first in the merge queue. Null while others are ahead of it.
ALTER TABLE merge_line ADD COLUMN first_since BIGINT;
