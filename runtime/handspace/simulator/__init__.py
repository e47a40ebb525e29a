"""A simulated wearer: joints and labels from `wearer`, pixels and depth from `source`."""
