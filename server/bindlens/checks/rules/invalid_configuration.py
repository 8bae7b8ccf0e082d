"""A configuration file has a mistake.

It is reported at its line. In an editor, the last good configuration stays in force until the
mistake is corrected.

Correct the key, value or command line that the message names.
"""
