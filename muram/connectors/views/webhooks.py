"""A site's webhook, and the log of its deliveries."""

from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.core.validators import URLValidator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from common.accounts.roles import PersonRequest, Role, role_required
from common.database.paging import newest_first
from common.ui.forms import IdField, cleaned
from moderation.policy.site_pages import find_site, render_site_page
from muram.connectors.models import Delivery, Webhook
from muram.connectors.webhooks import replay, set_webhook


class WebhookForm(forms.Form):
    url = forms.CharField(
        label=gettext_lazy("Receiver's URL"),
        max_length=500,
        required=False,
        help_text=gettext_lazy("It hears of each status change, answered complaint and erasure. Empty sends nothing."),
    )
    new_secret = forms.BooleanField(
        label=gettext_lazy("Replace the signing secret"),
        required=False,
        help_text=gettext_lazy("For a day, calls are signed with the old one too."),
    )
    # Which secret the page knew of, so that reloading it replaces no other.
    rotated_at = forms.CharField(widget=forms.HiddenInput, required=False)

    def clean_url(self) -> str:
        url = self.cleaned_data["url"]
        if not url:
            return url
        URLValidator(schemes=["http", "https"])(url)
        try:
            plain = url.isascii() and not urlsplit(url).username and urlsplit(url).port != 0
        except ValueError:
            plain = False
        if not plain:
            raise forms.ValidationError(_("Give an ASCII address with a valid port, and no user name or password."))
        return url


class DeliveryForm(forms.Form):
    before = IdField()
    delivery = IdField()


@role_required(Role.ADMIN)
@never_cache
def webhook(request: PersonRequest, pk: int) -> HttpResponse:
    site, secret = find_site(pk), ""
    stored = Webhook.objects.filter(site=site)
    form = WebhookForm(request.POST or None, initial=_initial(stored.first()))
    if form.is_valid():
        stale = form.cleaned_data["rotated_at"] not in ("", form.initial["rotated_at"])
        new_secret = form.cleaned_data["new_secret"] and not stale
        secret = set_webhook(site=site, url=form.cleaned_data["url"], new_secret=new_secret, by=request.user)
        messages.success(request, _("Saved the webhook."))
        if not secret:
            return redirect("site-webhook", pk)
        # A new secret goes straight into the page, never through a cookie or the session.
        form = WebhookForm(initial=_initial(stored.first()))
    log = Delivery.objects.filter(webhook__site=site).select_related("decision__comment")
    deliveries, before = newest_first(log, cleaned(DeliveryForm(request.GET))["before"])
    return render_site_page(
        request, "webhook", site, form=form, webhook=stored.first(), secret=secret, deliveries=deliveries, before=before
    )


@role_required(Role.ADMIN)
@require_POST
def replay_deliveries(request: PersonRequest, pk: int) -> HttpResponse:
    only = cleaned(DeliveryForm(request.POST))["delivery"]
    found = Webhook.objects.filter(site=find_site(pk)).first()
    count = replay(webhook=found, only=only) if found else 0
    messages.success(request, _("Sending %(count)s again.") % {"count": count})
    return redirect("site-webhook", pk)


def _initial(webhook: Webhook | None) -> dict[str, str]:
    return {"url": webhook.url if webhook else "", "rotated_at": str(webhook and webhook.rotated_at)}
