"""The vocabulary, hand-shape classifiers and gesture spotting."""
