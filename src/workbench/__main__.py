"""``python -m workbench``, for when the command is not on PATH."""

from workbench.cli.main import main

if __name__ == "__main__":
    main()
