"""Builds of PostgreSQL, of the extension and of our own small programs, and the toolchain that makes them."""
