"""Reading graph files and series files, in two steps.

First the file's ``Layout`` is found: plain options, such as its separator or its column of times.
Every guess is made in ``formats.py`` or in a package named ``find``, and only for an option that
the user left out. The other modules then read by those options.
"""
