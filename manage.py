#!/usr/bin/env python
"""The same as the `headtail` command."""

from annotate.cli import main

if __name__ == "__main__":
    main()
