"""The authors whom a site trusts, always reviews or bans."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from common.accounts.roles import PersonRequest, Role, role_required
from common.database.paging import newest_first
from common.ui.forms import IdField, cleaned
from moderation.models import AuthorRule
from moderation.models.sites import ID_LENGTH
from moderation.policy.forms import StandingForm
from moderation.policy.site_pages import find_site, render_site_page
from moderation.policy.sites import set_standing


class AuthorForm(StandingForm):
    author = forms.CharField(
        label=_("Author"), max_length=ID_LENGTH, help_text=_("As the site sends it in the author field.")
    )
    field_order = ["author"]


class PageForm(forms.Form):
    before = IdField()


@role_required(Role.ADMIN)
def authors(request: PersonRequest, pk: int) -> HttpResponse:
    site, form = find_site(pk), AuthorForm(request.POST or None)
    if form.is_valid():
        set_standing(site=site, by=request.user, **form.cleaned_data)
        return redirect("site-authors", pk)
    in_force = AuthorRule.objects.in_force().filter(site=site).select_related("by")
    rules, before = newest_first(in_force, cleaned(PageForm(request.GET))["before"])
    return render_site_page(request, "authors", site, form=form, rules=rules, before=before)
