"""Throw-away clusters: alone, in instances for each side, or under the tracer; and asking which are needed."""
