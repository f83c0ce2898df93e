"""The course folder: where things lie in it, and the formats of what is stored there."""
