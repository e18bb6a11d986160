"""The browser's board: a JSON API, and the page that calls it."""
