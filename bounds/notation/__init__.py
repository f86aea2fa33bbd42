"""Mathematics as people write it: read into a tree, and evaluated on floats or exactly."""
