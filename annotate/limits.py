"""The limits on what the server takes. docs/deployment.md lists them."""

MOST_UPLOAD_BYTES = 4 * 2**30
MOST_STUDY_PAIRS = 1_000_000
MOST_OVERLAP = 100
MOST_BATCH = 1000  # judgments, or answers marked as slips, in one exchange
MOST_HELD = 200  # pairs that one annotator holds
MOST_CONTROL_PAIRS = 1000  # practice and check pairs of a study
MOST_INVITATIONS = 2000  # at a time
MOST_CROWD_SIGN_UPS = 600  # a minute, for each study
MOST_STRANGER_BYTES = 2**19  # in a request from anyone but a signed-in researcher
MOST_API_BYTES = 2 * 2**20  # in a request with a token
MOST_API_ITEMS = 10_000  # pairs or judgments in a request
MOST_FAILED_NAMES = 30  # tried at the sign-in from one address, in ten minutes
MOST_TOKENS = 100  # of one researcher
MOST_JOBS_AT_ONCE = 4  # for each worker
MOST_WAITING_JOBS = 100  # of one researcher
