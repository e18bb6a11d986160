"""Learning by self-play, and the folders that hold its runs."""
