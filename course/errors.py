"""The one error that the command shows as a line of text, with no traceback."""


class CourseError(Exception):
    """Something that the user can put right. The message says what, in one line."""
