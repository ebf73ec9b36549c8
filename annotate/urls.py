"""Each module of views lists its own addresses. A view needs a researcher unless it says not."""

from importlib import import_module

from annotate.views import errors

_MODULES = """
    labelling home accounts jobs
    counts tables words
    studies team running adjudication
    runs downloads
"""
urlpatterns = [
    pattern
    for name in _MODULES.split()
    for pattern in import_module(f"annotate.views.{name}").urlpatterns
]
handler400, handler404, handler500 = errors.bad_request, errors.not_found, errors.fault
