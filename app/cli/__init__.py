"""The `rotordx` command."""
