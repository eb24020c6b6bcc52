"""`python -m lrs`, the same as the `lrs` command."""

from lrs.cli import command

command()
