"""Template recognizers compared on a skeleton data set."""
