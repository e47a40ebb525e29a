"""A whole data set, evaluated in parallel and resumably."""
