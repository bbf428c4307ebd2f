"""A folder that `frazil.install` puts on the path of child processes."""
