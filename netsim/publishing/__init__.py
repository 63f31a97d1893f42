"""What goes into a paper, and beside it: tables, a report, and a folder that repeats a study."""
