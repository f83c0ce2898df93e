"""Drawing code that would clutter a lesson, one module a topic."""
