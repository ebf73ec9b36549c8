"""The Content-Security-Policy header: a page loads nothing but this server's own files."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

HEADER = "Content-Security-Policy"
POLICY = (
    "default-src 'none'; base-uri 'none'; frame-ancestors 'none'; script-src 'self'; "
    "style-src 'self'; connect-src 'self'; form-action 'self'; img-src 'self'"
)
POLICY_WITH_INLINE_IMAGES = POLICY.replace("img-src 'self'", "img-src 'self' data:")

View = Callable[[HttpRequest], HttpResponse]


def add_content_policy(get_response: View) -> View:
    """A middleware. It leaves alone a policy that the view has set."""

    def with_policy(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.setdefault(HEADER, POLICY)
        return response

    return with_policy
