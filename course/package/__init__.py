"""`course package`: the student's own library, as a project that pip can install."""
