"""Django settings, read from the environment variables that `docs/operating.md` lists."""

import os
import secrets
from datetime import timedelta
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from csp.constants import NONE, SELF, UNSAFE_INLINE

from curator.config import environment
from curator.config.data_directory import get_data_directory, read_secret_key

HOME = get_data_directory()
REDIS_URL = environment.get_url("REDIS_URL", "redis", "rediss")
PUBLIC_URL = environment.get_public_url()
OIDC_ISSUER = environment.get_url("SENSEWRIGHT_OIDC_ISSUER", "https", "http")
OIDC_CLIENT_ID = os.environ.get("SENSEWRIGHT_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = os.environ.get("SENSEWRIGHT_OIDC_CLIENT_SECRET", "")
IMPORT_ROOT = os.environ.get("SENSEWRIGHT_IMPORT_ROOT", "")
EUTILS_URL = os.environ.get("SENSEWRIGHT_EUTILS_URL", "")
NCBI_API_KEY = os.environ.get("NCBI_API_KEY", "")

_PACKAGE_DIRECTORY = Path(__file__).resolve().parent
# The wheel has templates and static files inside the package; a checkout has them beside it.
ASSETS = _PACKAGE_DIRECTORY if (_PACKAGE_DIRECTORY / "templates").is_dir() else _PACKAGE_DIRECTORY.parent

DEBUG = False
SECRET_KEY = read_secret_key() or secrets.token_urlsafe(50)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "inventory",
    "curator",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "curator.web.middleware.PrivatePagesMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "curator.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "OPTIONS": {
            "builtins": [
                "curator.web.template_filters",
                "curator.jobs.template_filters",
                "django.contrib.humanize.templatetags.humanize",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "curator.web.access.get_project_context",
            ],
        },
    }
]
STATIC_URL = "/static/"
# plotly's wheel ships plotly.js, so charts need no other host.
STATICFILES_DIRS: list[Any] = [
    ASSETS / "static",
    ("plotly", Path(str(distribution("plotly").locate_file("plotly/package_data")))),
]
WHITENOISE_USE_FINDERS = True

DATABASES: dict[str, Any] = {
    "default": environment.get_database_settings()
    or {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "sensewright.sqlite3", "CONN_MAX_AGE": 600}
}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A deferred transaction that starts to write fails at once if another writer came first.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{validator}Validator"}
    for validator in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "projects"
SESSION_COOKIE_NAME = "sensewright_session"  # cookies ignore ports, and other local apps use the default
CSRF_COOKIE_NAME = "sensewright_csrf"
CSRF_FAILURE_VIEW = "curator.web.errors.handle_csrf_failure"
SESSION_COOKIE_AGE = round(60 * environment.get_positive_number("SENSEWRIGHT_IDLE_MINUTES", 120))
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_RESET_ON_SUCCESS = True
AXES_VERBOSE = False
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "style-src": [SELF, UNSAFE_INLINE],  # plotly writes inline styles
        "img-src": [SELF, "data:", "blob:"],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

MAX_UPLOAD_BYTES = 8 * 1024**3
DATA_UPLOAD_MAX_NUMBER_FILES = 900  # each is an open file, and 1,024 is a usual limit
DATA_UPLOAD_MAX_NUMBER_FIELDS = 200_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 1024**2

JOB_LEASE_SECONDS = environment.get_positive_number("SENSEWRIGHT_JOB_LEASE_SECONDS", 90)

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"private": {"()": "curator.config.log_formatter.PrivateFormatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
