import random
import sys

for line in sys.stdin:
    word, *rest = line.split()
    if word == "game":
        rules = dict(pair.split("=") for pair in rest)
        random.seed(rules["seed"])
        size = int(rules["size"])
        score = {(r, c): (r + c) % 2 + random.random() for r in range(size) for c in range(size)}
    elif word == "place":
        print("random", flush=True)
    elif word == "fire":
        best = sorted(score, key=score.__getitem__)[-int(rest[0]) :]
        print(*(f"{chr(65 + r)}{c + 1}" for r, c in best), flush=True)
    elif word == "result":
        r, c = ord(rest[0][0]) - 65, int(rest[0][1:]) - 1
        del score[r, c]
        for near in score.keys() & {(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)}:
            score[near] += 2 if rest[1] == "hit" else 0
