"""Our model of the emergency words, and the two baselines that came with their data set."""
