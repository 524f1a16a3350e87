"""Which key is calling, what it may do, and how often."""

import time
from typing import Any

from django.core.cache import cache
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated, PermissionDenied, Throttled
from rest_framework.request import Request

from moderation.models import ApiKey
from moderation.policy.sites import find_key

SECONDS_WITHOUT_REDIS = 5

_uncounted_until = 0.0


class BearerKey(BaseAuthentication):
    missing = "Send the site's API key in the header Authorization: Bearer KEY."

    def presented(self, request: Request) -> str:
        scheme, _, key = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        return key.strip() if scheme.lower() == "bearer" else ""

    def authenticate(self, request: Request) -> tuple[None, ApiKey]:
        presented = self.presented(request)
        if not presented:
            raise NotAuthenticated(self.missing)
        key = find_key(presented)
        if key is None:
            raise AuthenticationFailed("The API key is unknown, or has been revoked.")
        return None, key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BearerKeySchema(OpenApiAuthenticationExtension):
    target_class = BearerKey
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


def check_scope(key: ApiKey, scope: str) -> None:
    if scope not in key.scopes:
        raise PermissionDenied(f"This key lacks the scope '{scope}'. An admin can issue one that has it.")


def check_rate(key: ApiKey) -> None:
    """One counter for each clock minute. REST framework's own throttle keeps a list, and is not atomic."""
    global _uncounted_until
    if time.monotonic() < _uncounted_until:
        return
    minute, second = divmod(int(time.time()), 60)
    counter = f"requests:{key.pk}:{minute}"
    try:
        try:
            used = cache.incr(counter)
        except ValueError:
            used = 1 if cache.add(counter, 1, 120) else cache.incr(counter)
    except Exception:
        # Redis being away must fail no request, nor make each one wait for its time-out.
        _uncounted_until = time.monotonic() + SECONDS_WITHOUT_REDIS
        return
    if used > key.requests_a_minute:
        raise Throttled(60 - second, f"This key may make {key.requests_a_minute:,} requests a minute.")
