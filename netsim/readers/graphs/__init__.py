"""Reading graph files: a module for each format, and ``read`` to choose among them."""
