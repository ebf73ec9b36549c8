"""The running installation: its database, web server, job worker and log."""
