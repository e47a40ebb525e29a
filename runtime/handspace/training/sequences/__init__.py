"""The 40 classes, learned from a user's own labelled sequences."""
