"""Analysis of players' own matches."""
