"""Backgammon itself: positions, plays, dice, notation and the network's inputs."""
