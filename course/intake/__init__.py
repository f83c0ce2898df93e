"""Students and their work come in: `course roster` and `course collect`."""
