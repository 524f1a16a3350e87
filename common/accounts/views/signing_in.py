"""The first admin, signing in, and choosing a password at a link."""

import time
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.contrib.auth.views import LoginView, PasswordResetConfirmView
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from common.accounts.links import LinkTokens
from common.accounts.lockout import lift_lock, remember_browser
from common.accounts.models import Role, User
from common.accounts.people import add_person, ask_for_reset, find_person, log_person, setup_token
from common.accounts.two_step import accept_code, has_two_step
from common.ui.middleware import error_page

SESSION_BACKEND = settings.AUTHENTICATION_BACKENDS[-1]
AWAITING_CODE = "awaiting code"
SECONDS_FOR_CODE = 600
WRONG_CODE = _("That code is wrong or has been used. Wait a little, and try the next one.")


class SetupForm(UserCreationForm):
    class Meta(UserCreationForm.Meta):
        model = User


class SignInForm(AuthenticationForm):
    error_messages = {**AuthenticationForm.error_messages, "invalid_login": _("The name or the password is wrong.")}

    def clean_username(self) -> str:
        person = find_person(self.cleaned_data["username"])
        return person.username if person else self.cleaned_data["username"]


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("Code from your authenticator app"),
        max_length=20,
        widget=forms.TextInput({"autocomplete": "one-time-code", "autocapitalize": "none"}),
    )


class ForgottenForm(forms.Form):
    email = forms.EmailField(label=_("Your mail address"))


def setup(request: HttpRequest, token: str) -> HttpResponse:
    expected = setup_token()
    if not expected or not constant_time_compare(token, expected):
        return error_page(request, str(_("This link has been used, or is not the one that Muram printed.")), 404)
    form = SetupForm(request.POST or None)
    if not form.is_valid():
        context = {"title": _("Create the admin account"), "form": form, "submit": _("Create account")}
        return render(request, "form_page.html", context)
    name, password = form.cleaned_data["username"], form.cleaned_data["password1"]
    return _admit(request, add_person(name=name, roles=Role.values, password=password), "/")


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **given: Any) -> dict[str, Any]:
        return {**super().get_context_data(**given), "no_admin": bool(setup_token()), "mail": settings.MAIL_IS_SET_UP}

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return _after_password(self.request, form.get_user(), self.get_success_url())


class ChoosePassword(PasswordResetConfirmView):
    template_name = "accounts/choose_password.html"
    token_generator = LinkTokens()
    success_url = "/"

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        super().form_valid(form)
        log_person(form.user, {"password": None}, {"password": "chosen"}, form.user)
        lift_lock(person=form.user, by=form.user)
        return _after_password(self.request, form.user, "/")


@never_cache
def second_step(request: HttpRequest) -> HttpResponse:
    """They are not signed in until this passes, so no page has to ask whether they gave a code."""
    pk, signature, since, destination = request.session.get(AWAITING_CODE, (None, "", 0, ""))
    person = User.objects.filter(pk=pk, is_active=True).first()
    if not person or person.get_session_auth_hash() != signature or time.time() - since > SECONDS_FOR_CODE:
        return redirect("home" if request.user.is_authenticated else "login")
    form = CodeForm(request.POST or None)
    form.fields["code"].help_text = _("If you have lost your phone, give one of your spare codes.")
    form.fields["code"].widget.attrs["autofocus"] = True
    if form.is_valid():
        if accept_code(person=person, code=form.cleaned_data["code"]):
            del request.session[AWAITING_CODE]
            return _admit(request, person, destination)
        form.add_error("code", WRONG_CODE)
    return render(request, "form_page.html", {"title": _("Two-step sign-in"), "form": form, "submit": _("Sign in")})


def forgotten(request: HttpRequest) -> HttpResponse:
    if not settings.MAIL_IS_SET_UP:
        return error_page(request, str(_("Muram cannot send mail here. Ask an admin to reset your password.")), 404)
    form = ForgottenForm(request.POST or None)
    if form.is_valid():
        ask_for_reset(email=form.cleaned_data["email"])
        messages.success(request, _("If that address belongs to someone here, a link is on its way to it."))
        return redirect("login")
    context = {"title": _("Choose a new password"), "form": form, "submit": _("Mail me a link")}
    return render(request, "form_page.html", context)


def _after_password(request: HttpRequest, person: User, destination: str) -> HttpResponse:
    if not has_two_step(person):
        return _admit(request, person, destination)
    request.session.cycle_key()
    request.session[AWAITING_CODE] = (person.pk, person.get_session_auth_hash(), time.time(), destination)
    return redirect("login-code")


def _admit(request: HttpRequest, person: User, destination: str) -> HttpResponse:
    login(request, person, SESSION_BACKEND)
    response = HttpResponseRedirect(destination)
    remember_browser(request, response, person)
    return response
