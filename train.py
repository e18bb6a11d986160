"""The same as `tdgammon train`."""

from tdgammon.cli.main import main
from tdgammon.cli.train import train

if __name__ == "__main__":
    main(train)
