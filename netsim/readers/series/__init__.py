"""Reading series: from a file or object to raw cells, and from those to times and numbers."""
