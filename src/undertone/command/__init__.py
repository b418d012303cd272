"""The parts of the `undertone` command, which `undertone.cli` puts together."""
