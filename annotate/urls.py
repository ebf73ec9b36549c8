"""Every address of the site. A view needs a signed-in researcher unless it says otherwise."""

from importlib import import_module
from pkgutil import walk_packages

from annotate import views
from annotate.views import errors

urlpatterns = [
    pattern
    for module in sorted(
        walk_packages(views.__path__, "annotate.views."), key=lambda m: "labelling" not in m.name
    )
    for pattern in getattr(import_module(module.name), "urlpatterns", [])
]
handler400, handler404, handler500 = errors.bad_request, errors.not_found, errors.fault
