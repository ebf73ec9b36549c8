"""The Django app: models hold the constraints, services write, and views and commands translate."""
