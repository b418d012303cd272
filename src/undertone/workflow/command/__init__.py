"""The parts of the `undertone` command, which `undertone.workflow.cli` puts together."""
