"""Settings. What an operator may change comes from the environment; docs/deployment.md lists it."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from muram import __version__
from muram.home import home_folder, stored_secret

env = environ.Env()

MURAM_HOME = home_folder()
MURAM_URL = (env.str("MURAM_URL", "") or "http://127.0.0.1:8000").rstrip("/")
REDIS_URL = env.str("REDIS_URL", "")
METRICS_TOKEN = env.str("MURAM_METRICS_TOKEN", "")
PRIVATE_WEBHOOKS = env.bool("MURAM_PRIVATE_WEBHOOKS", False)
PRIVATE_HOSTS = [host.strip().lower() for host in env.list("MURAM_PRIVATE_HOSTS", default=[])]

DEBUG = False
SECRET_KEY = env.str("MURAM_SECRET_KEY", "") or stored_secret()
TIME_ZONE = env.str("MURAM_TIME_ZONE", "") or "Asia/Kolkata"
# For its dates, which put the day first.
LANGUAGE_CODE = "en-gb"
LANGUAGES = [("en-gb", "English"), ("ta", "தமிழ்"), ("ml", "മലയാളം")]
ROOT_URLCONF = "muram.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "muram",
    "muram.connectors",
    "muram.alerts",
    "muram.reports",
    "moderation",
    "annotation",
    "classifiers",
    "common",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_otp",
    "django_otp.plugins.otp_static",
    "django_otp.plugins.otp_totp",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "muram.status.probes.ProbeMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "common.accounts.page_language.PageLanguageMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "common.ui.middleware.RefusalMiddleware",
    "axes.middleware.AxesMiddleware",
]

# Pages. A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
_package = Path(__file__).parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "muram.navigation.navigation",
            ],
            "builtins": [
                "common.ui.display",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.cache",
                "django.templatetags.i18n",
                "django.templatetags.static",
            ],
        },
    },
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [_assets / "templates" / "jinja2"],
        "OPTIONS": {"environment": "muram.jinja.environment"},
    },
]
FORM_RENDERER = "common.ui.forms.Renderer"
LOCALE_PATHS = [_assets / "locale"]
FORMAT_MODULE_PATH = "muram.formats"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True

# Storage
SQLITE_FILE = MURAM_HOME / "muram.sqlite3"
_database_url = env.str("DATABASE_URL", "")
_database: dict[str, Any] = (
    env.db_url_config(_database_url) if _database_url else {"ENGINE": "django.db.backends.sqlite3", "NAME": SQLITE_FILE}
)
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # FULL, since an acknowledged comment must outlive a power cut.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;"
        "PRAGMA cache_size=-32000; PRAGMA temp_store=MEMORY; PRAGMA journal_size_limit=67108864",
    }
else:
    _database.setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
DATABASES = {"default": {**_database, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}

_bucket = env.str("MURAM_S3_BUCKET", "")
MEDIA_ROOT = MURAM_HOME / "files"
DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 1024 * 1024
STORAGES = {
    "default": {"BACKEND": "muram.storage.bucket.BucketStorage", "OPTIONS": {"bucket_name": _bucket}}
    if _bucket
    else {"BACKEND": "muram.storage.folder.FolderStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

# "default" counts requests for rate limits, and "presence" holds the workers' heartbeats.
_redis_timeouts = {"socket_connect_timeout": 1, "socket_timeout": 1}
_redis_cache = {
    "BACKEND": "django.core.cache.backends.redis.RedisCache",
    "LOCATION": REDIS_URL,
    "OPTIONS": _redis_timeouts,
}
CACHES = (
    {"default": _redis_cache, "presence": _redis_cache}
    if REDIS_URL
    else {
        "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
        "presence": {"BACKEND": "muram.processes.heartbeats.FlagCache", "LOCATION": MURAM_HOME / "presence"},
    }
)
# The parts of pages that each process draws once.
CACHES["template_fragments"] = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "LOCATION": "fragments"}

# Workers
CELERY_APP = "muram.celery.app"

# Accounts
AUTH_USER_MODEL = "common.User"
SESSION_ENGINE = "common.accounts.sessions"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
    "common.accounts.sessions.SessionBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL, LOGIN_REDIRECT_URL, LOGOUT_REDIRECT_URL = "login", "home", "login"
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "common.accounts.lockout.guesser"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = 0.25
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
OTP_TOTP_ISSUER = "Muram"

# Security
_address = urlsplit(MURAM_URL)
_host = _address.hostname or ""
ALLOWED_HOSTS = [f"[{_host}]" if ":" in _host else _host, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [f"{_address.scheme}://{_address.netloc}"]
CSRF_FAILURE_VIEW = "muram.error_pages.forged"
# A redirect would turn a POST into a GET and drop its comment.
APPEND_SLASH = False
if _address.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These two bind the operator's other hosts.
    SECURE_HSTS_PRELOAD = env.bool("MURAM_HSTS_PRELOAD", False)
    SECURE_HSTS_INCLUDE_SUBDOMAINS = env.bool("MURAM_HSTS_SUBDOMAINS", False) or SECURE_HSTS_PRELOAD
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

# Mail
_mail_url = env.str("MURAM_SMTP_URL", "")
MAIL_IS_SET_UP = bool(_mail_url)
if _mail_url:
    vars().update(env.email_url_config(_mail_url))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("MURAM_MAIL_FROM", "") or f"muram@{_host or 'localhost'}"

# API
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "muram.api.errors.handle_exception",
    "UNAUTHENTICATED_USER": None,
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Muram API",
    "DESCRIPTION": "Send comments, learn what became of them, and teach the models.",
    "VERSION": __version__,
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "POSTPROCESSING_HOOKS": [],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "muram.logs.DiscreetFormatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        # A refused request's path can hold a one-time link, and a failed login's name can be a password.
        "django": {"level": "ERROR", "handlers": []},
        "django.security": {"level": "CRITICAL"},
        "axes": {"level": "ERROR"},
        **{name: {"level": "INFO"} for name in ("muram", "moderation", "annotation", "classifiers", "common")},
    },
}
