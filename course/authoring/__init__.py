"""`course build`: from a lesson's text source to the instructor's and the student's notebook."""
