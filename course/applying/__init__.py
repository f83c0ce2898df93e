"""`course apply`: from the class file to `source/`, `release/` and the gradebook."""
