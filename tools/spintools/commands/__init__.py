"""One module for each command in tools/.  Its docstring is the help, and main() returns the exit status."""
