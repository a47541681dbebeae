"""What a patch does to files, to machine code and to structs, and what the tracer has seen."""
