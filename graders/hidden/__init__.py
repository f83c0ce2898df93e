"""Cases that only grading runs, one module a topic. Handouts leave this package out."""
