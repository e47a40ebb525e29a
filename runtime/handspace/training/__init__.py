"""Build the models that ship with Handspace, or a user's own."""
