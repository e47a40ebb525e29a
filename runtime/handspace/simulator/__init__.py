"""A simulated wearer in a simulated room."""
