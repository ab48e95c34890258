"""Does the fitting prior win the contest's tasks, and only that one? Over many seeds."""

import time

import numpy as np
import pandas as pd

from course.scoreboard import Comparison
from course.teaching.contest import rivals, task
from course.teaching.contest.standings import compare_all_pairs, compute_rank_ranges

SEEDS = 25


def trial(structure, seed):
    start = time.process_time()
    data, answers = task.draw(f"benchmark {structure} {seed}", structure)
    predictions = rivals.rivals(data, structure)
    seconds = time.process_time() - start
    board = list(predictions)
    for other, layers in rivals.PRIORS.items():
        if other != structure:
            predictions[f"for {other}"] = rivals.tuned(data, layers)
    private = ~answers.is_public
    scored = Comparison.of_examples(
        "", answers.targets[private], {name: one[private] for name, one in predictions.items()}
    )
    shares = {name: scored.error(name) / scored.error(rivals.MEDIAN) for name in predictions}
    wins = compare_all_pairs(np.concatenate([scored.errors[name] for name in board]))
    _, worst = compute_rank_ranges(wins)
    return shares | {
        "alone in first place": worst[board.index(rivals.FITTING)] == 1,
        "dense beats the median": scored.gain(rivals.DENSE).verdict == "beats",
        "seconds": seconds,
    }


def main():
    for structure in task.STRUCTURES:
        table = pd.DataFrame([trial(structure, seed) for seed in range(SEEDS)]).astype(float)
        summary = table.agg(["mean", "median", "min", "max"]).T.round(2)
        print(f"{structure}, {SEEDS} seeds\n{summary}\n", flush=True)
