"""A final project against a sealed test.

task        from a seed, the handout and the answers
rivals      the baselines and the networks that stand on every board
stored      the handout and the answers, as files
entries     a student's file of predictions, written and read
standings   places, ties, and who moved
folder      a contest's folder: make it, and score what was handed in
"""

from course.teaching.contest.entries import hand_in
from course.teaching.contest.folder import new, score
from course.teaching.contest.stored import load
from course.teaching.contest.task import draw

__all__ = ["draw", "hand_in", "load", "new", "score"]
