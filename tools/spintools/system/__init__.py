"""What any program needs: processes, a scratch folder, the cache, packages, the command line and messages."""
