"""Judging strength: opponents, duels and labelled decisions."""
