"""The subcommands. Each imports its work late, to keep `--help` quick."""
