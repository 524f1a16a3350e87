"""Django's database sessions, read without building a query for each request."""

from typing import Any

from django.contrib.sessions.backends import db
from django.utils import timezone

from common.database.bulk import select_object


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        stored = select_object(self.model, session_key=self.session_key)
        return self.decode(stored.session_data) if stored and stored.expire_date > timezone.now() else super().load()
