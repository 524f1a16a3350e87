"""A backup is one zip file that either database can write and either can read."""
