"""`course gradescope`: an autograder for Gradescope, which runs `course grade` there."""
