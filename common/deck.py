"""The server's half of static/deck.js, which shows moderators and annotators one card at a time."""

from django import forms

from common.forms import IdListField

# The card on show, and those behind it that make the next one appear at once.
HAND_SIZE = 4


class HandForm(forms.Form):
    """Sent with every request: the cards that the browser holds, has answered but not yet sent, or skipped."""

    holding = IdListField()
    unsaved = IdListField()
    skipped = IdListField()

    def clean(self) -> dict[str, object]:
        hand = self.cleaned_data
        holding, unsaved, skipped = (hand.get(name, []) for name in ("holding", "unsaved", "skipped"))
        # Answers wait in the browser until their turn. A slow server must not let them pile up there.
        wanted = HAND_SIZE - len(holding) - max(0, len(unsaved) - HAND_SIZE)
        return {**hand, "wanted": max(0, wanted), "besides": holding + unsaved + skipped}
