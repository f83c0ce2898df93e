"""The `course` command, and everything that touches nbgrader. The command is the public surface."""

__all__: list[str] = []
