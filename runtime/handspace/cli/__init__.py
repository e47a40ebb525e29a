"""The command line. Commands import their stages late, so that help is instant."""
