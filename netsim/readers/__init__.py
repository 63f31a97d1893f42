"""Reading graph files and series files."""
