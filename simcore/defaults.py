"""Defaults that the library, the commands, the forms and the API share."""

# A study samples the pairs whose tail is at most this far down its head's list.
MAX_RANK = 20

# A model says that a pair is good when it gives that at least this probability.
THRESHOLD = 0.5
