"""Django's database sessions and their people, read without building two queries for each request."""

from typing import Any

from django.contrib.auth.backends import BaseBackend
from django.contrib.sessions.backends import db
from django.utils import timezone

from common.accounts.models import User
from common.database.bulk import select_object


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        stored = select_object(self.model, session_key=self.session_key)
        return self.decode(stored.session_data) if stored and stored.expire_date > timezone.now() else super().load()


class SessionBackend(BaseBackend):
    """It checks no password. A session names it once `ModelBackend` has."""

    def get_user(self, user_id: int) -> User | None:
        return select_object(User, id=user_id, is_active=True)
