"""Whole layers, losses and optimizer updates on raw arrays, for when no student's piece is skipped.

Each stands for a formula that is written in tensor ops elsewhere, as the course teaches it. The
caller asks `_swaps.swapped` or `references_run` first, so that no student's code is skipped. A
handout has blanked pieces and must take no shortcut: the bodies of these functions are left out.
"""
