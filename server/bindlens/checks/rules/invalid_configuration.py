"""A configuration file has a mistake.

It is reported at its line. An error spoils the whole file: in an editor, the last good
configuration stays in force until it is corrected. A warning, such as an unknown flag, concerns
only its own line.

Correct the key, value or command line that the message names.
"""
