from moderation.models.comments import AuditDraw, Comment, CommentIndex, EarlierText, Note, Report, Tally
from moderation.models.decisions import Decision, Delivery
from moderation.models.sites import ApiKey, AuthorRule, Retention, Scope, Site

__all__ = [
    "ApiKey",
    "AuditDraw",
    "AuthorRule",
    "Comment",
    "CommentIndex",
    "Decision",
    "Delivery",
    "EarlierText",
    "Note",
    "Report",
    "Retention",
    "Scope",
    "Site",
    "Tally",
]
