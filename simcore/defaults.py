"""Defaults that the library, the commands, the forms and the API share."""

# A study samples the pairs whose tail is at most this far down its head's list.
MAX_RANK = 20

# Training needs this many labelled training pairs, because rpart splits no smaller node.
FEWEST_LABELS = 20

# A model says that a pair is good when it gives that at least this probability.
THRESHOLD = 0.5

# A table is ranked by this measure, and keeps this many tails for each head.
MEASURE = "radius"
TOP = 100

# A study has this many pairs to train on, and this many to test on.
TRAIN_PAIRS = 400
TEST_PAIRS = 100

# An entry of a thesaurus keeps this many tails by default, and this many at the most.
TAILS = 10
MOST_TAILS = 20
