"""Reading graph files and series files, in two steps.

First the file's ``Layout`` is found: plain options, such as its separator or its column of times.
An option is guessed only if the user left it out, in ``formats.py`` or in a package named ``find``.
The other modules then read by those options. ``series/read.py`` and ``graphs/read.py`` take the
steps in this order:

==============================  =============================  ==============================
Options                         Found in                       Used in
==============================  =============================  ==============================
format                          formats                        a module for each format
*Series*
separator, header, skip,        find/header                    text, margins
decimal
transpose                       find/orientation               turning
time, date_format, counters     find/clocks, time,             times, dates
                                date_format
recording, name, value          find/roles, keys               arrange
missing                         find/codes                     values
*Graphs*
separator, kind of table        find/table                     text, adjacency
header, skip, source, target    find/edge_header, doubts       edge_list
weight, decimal                 find/weights                   edge_list
==============================  =============================  ==============================
"""
