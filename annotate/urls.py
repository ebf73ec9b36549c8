"""Each module of views lists its own addresses. A view needs a researcher unless it says not."""

from importlib import import_module
from pkgutil import iter_modules

from annotate import views
from annotate.views import errors

urlpatterns = [
    pattern
    # Labelling comes first, since its endpoint takes nearly all the requests.
    for module in sorted(iter_modules(views.__path__), key=lambda m: m.name != "labelling")
    for pattern in getattr(import_module(f"annotate.views.{module.name}"), "urlpatterns", [])
]
handler400, handler404, handler500 = errors.bad_request, errors.not_found, errors.fault
