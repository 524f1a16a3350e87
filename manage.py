#!/usr/bin/env python
from muram.cli import main

if __name__ == "__main__":
    main()
