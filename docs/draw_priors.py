"""Draw the README's picture from new runs, and print its figures: python docs/draw_priors.py"""

from pathlib import Path

from course import evidence, plots

if __name__ == "__main__":
    comparisons = evidence.compare_priors(seeds=3, station="jena")
    print(*comparisons.values(), sep="\n\n")
    plots.priors(comparisons).save(Path(__file__).with_name("priors.png"), dpi=110)
