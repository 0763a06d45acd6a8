"""What tasks are made of: steps that call the job's code, the sort buffer, and segments."""
