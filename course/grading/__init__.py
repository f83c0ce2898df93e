"""`course grade`: repairs each submission, runs its answers apart, and records the result."""
