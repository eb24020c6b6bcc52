"""If-then rules."""
