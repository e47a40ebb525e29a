"""Read and write VOEDH sequences and the other data sets."""
