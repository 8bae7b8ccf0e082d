"""C#. A struct is laid out as it lies in memory; where marshalling differs, that is a doubt."""
