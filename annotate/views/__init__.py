"""Pages. They translate HTTP, and leave the work to the services."""
