"""The same as `tdgammon evaluate`."""

from tdgammon.cli.evaluate import evaluate
from tdgammon.cli.main import main

if __name__ == "__main__":
    main(evaluate)
