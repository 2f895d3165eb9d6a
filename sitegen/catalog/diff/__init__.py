"""What changed between two states of a project, and what each change touches."""
