"""Settings. Users set only HEADTAIL_HOME, HEADTAIL_URL and DATABASE_URL, in the environment."""

import os
import sqlite3
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from annotate.home import cache_at_home_if_needed, find_home, secret_key

HOME = find_home()
SECRET_KEY = secret_key(HOME)
DEBUG = False
cache_at_home_if_needed(HOME)

# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
# The API's page is django-ninja's. It is not an installed app, because importing it is slow.
_ninja = Path(find_spec("ninja").origin).parent  # type: ignore[arg-type, union-attr]

PUBLIC_URL = os.environ.get("HEADTAIL_URL", "").rstrip("/")
_public = urlsplit(PUBLIC_URL)
if PUBLIC_URL and (_public.scheme not in ("http", "https") or not _public.hostname or _public.path):
    raise ImproperlyConfigured(
        "HEADTAIL_URL must look like https://headtail.example.org, without a path."
    )
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_public.hostname])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
BEHIND_TLS = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
if BEHIND_TLS:
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST = True, _public.netloc
    SECURE_REDIRECT_EXEMPT = ["^health/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # HSTS preloading binds a whole domain for years, so it is left to the domain's owner.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]
# Referrers omit the path, which may hold a secret. "no-referrer" would strip forms' Origin too.
SECURE_REFERRER_POLICY = "strict-origin"

INSTALLED_APPS = [
    "annotate",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "axes",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotate.server.content_policy.add_content_policy",
    "annotate.views.errors.RefusalMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotate.views.access.ResearchersOnly",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "annotate.server.repeated_forms.FormsActOnce",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "annotate.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates", _ninja / "templates"],
        "OPTIONS": {
            "builtins": [
                "django.templatetags.static",
                "annotate.templatetags.formatting",
                "annotate.templatetags.form_ids",
                "annotate.templatetags.wording",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "annotate.views.languages.annotators_catalogue",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static", _ninja / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MIMETYPES = {".js": "text/javascript"}


def _database() -> Any:
    url = os.environ.get("DATABASE_URL", "")
    if url.startswith(("postgres://", "postgresql://")):
        if not find_spec("psycopg"):
            raise ImproperlyConfigured("PostgreSQL needs Headtail's `postgres` extra. Install it.")
        try:
            found = dj_database_url.parse(url, conn_max_age=600, conn_health_checks=True)
        except ValueError:
            raise ImproperlyConfigured(
                "DATABASE_URL must look like postgresql://user:password@host/name, with any "
                "special characters in the password percent-encoded."
            ) from None
        found.setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
        return found
    if url and not url.startswith("sqlite:///"):
        raise ImproperlyConfigured(
            "DATABASE_URL must start with postgresql://. Unset it to use SQLite."
        )
    if sqlite3.sqlite_version_info < (3, 35):  # the first with RETURNING
        raise ImproperlyConfigured(
            f"Headtail needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}. "
            "Use a Python with a newer one, such as conda's or uv's, or set DATABASE_URL to a "
            "PostgreSQL database."
        )
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": url.removeprefix("sqlite:///") or HOME / "headtail.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # Lock at the start: a deferred transaction would fail, not wait, on another writer.
            "transaction_mode": "IMMEDIATE",
            "timeout": 120,
            # A judgment is confirmed only once it is on the disk itself, on macOS too.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON;"
            "PRAGMA cache_size=-32000; PRAGMA journal_size_limit=67108864",
        },
    }


DATABASES = {"default": _database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False  # Annotators' texts are translated by services/labelling/catalogues.py.

LOGIN_URL = LOGOUT_REDIRECT_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"
SESSION_COOKIE_AGE = 90 * 24 * 3600
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
# Lock out a name and address together, so that others who share the address can still sign in.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_CLIENT_IP_CALLABLE = "annotate.server.clients.client_of"
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False
CSRF_FAILURE_VIEW = "annotate.views.errors.stale_form"
DATA_UPLOAD_MAX_NUMBER_FILES = 1000

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "annotate.server.logs.WithoutSecrets"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "annotate": {"level": "INFO"},
        "django": {"handlers": [], "level": "WARNING"},
        "axes": {"level": "ERROR"},  # views.accounts logs sign-ins, in fewer words
        "waitress.queue": {"level": "ERROR"},
    },
}
