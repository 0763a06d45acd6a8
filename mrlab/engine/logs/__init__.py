"""What a task prints goes to its log, and never into its output."""
