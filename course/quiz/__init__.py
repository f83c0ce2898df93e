"""`course quiz`: a page for each student to work through in class, and a key."""
