"""The commands. They parse, call and show, and import lazily so that they start fast."""
