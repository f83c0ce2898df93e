"""Whole layers, losses and optimizer updates on raw arrays, for when no piece is a student's.

Each stands for a formula that is written in tensor ops elsewhere, as the course teaches it. The
caller asks `_swaps.swapped` first, so that no student's code is skipped. A handout has blanked
pieces and takes no shortcut, so the bodies of these functions are left out of it.
"""
