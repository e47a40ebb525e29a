"""The four video classifiers of the VOEDHgesture paper, and their trainer."""
