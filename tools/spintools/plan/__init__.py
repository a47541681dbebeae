"""Which rows a command gets, what their servers need, and who is to blame for a failure."""
