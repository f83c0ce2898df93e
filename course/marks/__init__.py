"""From scores to final marks: the late policy, and the gradebook as CSV."""
