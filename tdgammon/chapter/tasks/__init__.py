"""The chapter's tasks, as Gymnasium environments."""
