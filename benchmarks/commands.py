"""Whole commands, start-up included, on a warm kernel cache: the fastest of three runs."""

from pathlib import Path

from measure import python, tdgammon

DECISIONS = Path(__file__).with_name("decisions.jsonl")
COMMANDS = [
    ["--help"],
    ["hint", "4HPwATDgc/ABMA", "31"],
    ["hint", "4HPwATDgc/ABMA", "22", "--plies", "3"],
    ["evaluate", "classic", "--precision", "0.01"],
    ["evaluate", "--decisions", str(DECISIONS)],
]

if __name__ == "__main__":
    seconds, megabytes, _ = min(python("-c", "import torch") for _ in range(3))
    print(f"{seconds:6.2f} s {megabytes:5.0f} MB  import torch")
    for command in COMMANDS:
        seconds, megabytes, _ = min(tdgammon(*command) for _ in range(3))
        print(f"{seconds:6.2f} s {megabytes:5.0f} MB  tdgammon {' '.join(command)}")
