"""A month of a large team on one remote, in requests and bytes, with the real rule for merging.

It is a model: nothing is sent. The sizes are those that `eval.sync` measures.
"""

import argparse
import random
from collections import Counter, defaultdict

from rainman_core.sync.log import SEGMENT_CHANGES, Segment
from rainman_core.sync.tidying import next_run

WORKING_DAYS = 22
STORED_BYTES = 200  # a memory, compressed
HEAD_BYTES = 1_200  # and 170 for each segment
# Dollars, from the list prices of S3 Standard in us-east-1. Deleting is free.
PRICES = {"GET": 0.0004 / 1000, "PUT or LIST": 0.005 / 1000, "bytes down": 0.09 / 1e9}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--developers", type=int, default=1_000)
    parser.add_argument("--syncs", type=int, default=20, help="by each developer, each day")
    parser.add_argument("--shares", type=float, default=1, help="by each developer, each day")
    parser.add_argument("--memories", type=int, default=100_000, help="at the start")
    options = parser.parse_args()
    step = options.memories // SEGMENT_CHANGES
    segments = [Segment("", "", n, n, SEGMENT_CHANGES, 0) for n in range(1, step + 1)]
    read = [step] * options.developers
    chance, used = random.Random(0), Counter[str]()
    for _ in range(WORKING_DAYS * options.developers * options.syncs):
        developer = chance.randrange(options.developers)
        fetched = [segment for segment in segments[-40:] if segment.last > read[developer]]
        used["bytes down"] += HEAD_BYTES + 170 * len(segments)
        used["GET"] += 1
        if chance.random() < options.shares / options.syncs:
            step += 1
            segments.append(Segment("", "", step, step, 1, 0))
            used["PUT or LIST"] += 3
            if run := next_run(segments, defaultdict(lambda: (0, False))):
                changes = sum(segment.changes for segment in run)
                segments[-len(run) :] = [Segment("", "", run[0].first, step, changes, 0)]
                fetched += run
                used["PUT or LIST"] += 2
        used["GET"] += len(fetched)
        used["bytes down"] += STORED_BYTES * sum(segment.changes for segment in fetched)
        read[developer] = step
    for name, price in PRICES.items():
        print(f"{name}: {used[name]:,} (${used[name] * price:.2f})")
    stored = STORED_BYTES * sum(segment.changes for segment in segments)
    print(f"stored: {stored / 1e6:.0f} MB in {len(segments)} segments")


if __name__ == "__main__":
    main()
