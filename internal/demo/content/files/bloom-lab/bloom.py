"""放入十万个键，再查一百万个没放过的，比较实测的误判率和公式。"""
import hashlib
import math

N, QUERIES = 100_000, 1_000_000


def positions(key, m, k):
    digest = hashlib.sha256(key.encode()).digest()
    a, b = int.from_bytes(digest[:8], "big"), int.from_bytes(digest[8:16], "big") | 1
    return ((a + i * b) % m for i in range(k))


for bits, k in [(5, 3), (10, 7), (15, 10)]:
    m = bits * N
    table = bytearray(m)
    for i in range(N):
        for at in positions(f"in-{i}", m, k):
            table[at] = 1
    wrong = sum(all(table[at] for at in positions(f"out-{i}", m, k)) for i in range(QUERIES))
    print(f"每键 {bits} 位，k = {k}：公式 {(1 - math.exp(-k / bits)) ** k:.3%}，实测 {wrong / QUERIES:.3%}")
