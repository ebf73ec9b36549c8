"""The API's addresses."""

from annotate.api.entry import urlpatterns

__all__ = ["urlpatterns"]
