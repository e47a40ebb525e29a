"""`python -m handspace` is the same as `handspace`."""

from handspace.cli.main import main

if __name__ == "__main__":
    main()
