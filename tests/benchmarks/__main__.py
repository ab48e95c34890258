"""Measures the workbook's speed and memory, beside Keras and PyTorch. Linux only.

python -m tests.benchmarks                  everything, in about 40 minutes
python -m tests.benchmarks layers lessons   only these parts

Needs the peers extra and, for the parts `book` and `lessons`, COURSE_STATION=jena.
"""

import sys
from importlib import import_module

PARTS = [
    "book",
    "layers",
    "estimators",
    "lessons",
    "commands",
    "helpers",
    "forecasts",
    "contest",
    "marking",
    "verdicts",
    "cross_validation",
    "compare_models",
    "challengers",
]

for part in sys.argv[1:] or PARTS:
    if part not in PARTS:
        sys.exit(f"No part {part!r}. Choose from {', '.join(PARTS)}.")
    print(f"\n## {part}\n", flush=True)
    import_module(f"tests.benchmarks.{part}").main()
