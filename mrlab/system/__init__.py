"""What depends on the system that mrlab runs on: its processes, or a browser that has none."""
