"""Counts the retries that land in the busiest tenth of a second, after 1,000 clients fail together."""
import collections
import random

CLIENTS, RETRIES, BASE, CAP = 1000, 5, 1.0, 30.0

POLICIES = {
    "fixed": lambda ceiling: BASE,
    "doubling": lambda ceiling: ceiling,
    "doubling with jitter": lambda ceiling: random.uniform(0, ceiling),
}

random.seed(1)
for name, wait in POLICIES.items():
    slots = collections.Counter()
    for _ in range(CLIENTS):
        now = 0.0
        for k in range(RETRIES):
            now += wait(min(CAP, BASE * 2**k))
            slots[int(now * 10)] += 1
    print(f"{name}: {max(slots.values())} at once, the last after {max(slots) / 10:.0f} s")
