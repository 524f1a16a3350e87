"""Erasing, withdrawing or expiring a source takes what it gave, and nothing that another gave."""

from dataclasses import dataclass, field
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.labels import correct_label
from annotation.withdrawing import withdraw_import
from classifiers.models import Example
from moderation.models import Comment, Erasure, Retention, Site
from moderation.privacy.erasure import erase_comments, erase_comments_by
from moderation.privacy.retention import apply_retention, forecast
from moderation.store.transitions import AUTOMATIC
from tests.corpus import HARMLESS, labelled_comments
from tests.doing import add_labels, arrive, fresh, import_file, rule_on, signed_in

YES, NO = "offensive", "not_offensive"
TEXTS = [text for text, label in labelled_comments(6) if label == NO][:3]


def labels():
    return dict(Example.objects.exclude(digest=None).values_list("text", "label"))


def import_labels(*rows):
    return import_file("labels", "text,label\n" + "".join(f"{text},{label}\n" for text, label in rows), language="ta")


def grow_old(*comments):
    Comment.objects.filter(pk__in=[one.pk for one in comments]).update(received_at=timezone.now() - timedelta(days=40))


def test_erasing_an_author_leaves_imported_labels_and_says_so(api, site, moderator):
    rows = labelled_comments(60)
    import_labels(*rows)
    comments = arrive(site, *dict(rows), HARMLESS, author="ravi", language="ta")
    rule_on(comments[-1], "approve", moderator)
    answer = api.delete("authors/ravi/").json()
    assert (answer["erased"], answer["still_held"]) == (61, sorted(one.external_id for one in comments[:60]))
    assert labels() == dict(rows)


def test_another_sites_label_counts_again_once_a_later_one_is_erased(api, outsider, site, moderator):
    rule_on(arrive(Site.objects.get(name="Rival"), HARMLESS), "approve", moderator)
    rule_on(arrive(site, HARMLESS, author="ravi"), "offensive", moderator)
    assert labels() == {HARMLESS: YES}
    api.delete("authors/ravi/")
    assert labels() == {HARMLESS: NO}


def test_a_key_is_not_told_of_another_sites_comments(api, outsider):
    outsider.send("1", HARMLESS)
    api.send("1", HARMLESS, author="ravi")
    assert api.delete("authors/ravi/").json()["still_held"] == []


def test_an_admin_sees_what_others_still_hold_and_erases_what_they_tick(site, outsider, admin):
    import_labels((TEXTS[0], NO), (TEXTS[1], NO))
    outsider.send("1", TEXTS[0])
    outsider.send("2", TEXTS[0])
    outsider.send("2", "edited since")
    comment, *_ = arrive(site, *TEXTS, author="ravi")
    client = signed_in(admin)
    page = client.post(f"/comments/{comment.pk}/erase/", {"author": ""}, follow=True)
    held = {one.text: (digest, one.sources, one.sites) for digest, one in page.context["held"]}
    assert {text: found[1:] for text, found in held.items()} == {
        TEXTS[0]: (["file.csv"], [("Rival", 2)]),
        TEXTS[1]: (["file.csv"], []),
    }
    page = client.post(Erasure.objects.get().get_absolute_url(), {"text": held[TEXTS[0]][0]}, follow=True)
    assert "No other source holds" in page.text
    assert (labels(), outsider.comment("1")["text"]) == ({TEXTS[1]: NO}, "")


def test_retention_keeps_an_imports_label_and_counts_only_those_that_go(site, moderator):
    imported, decided, _ = comments = arrive(site, *TEXTS, language="ta")
    for comment in comments:
        rule_on(comment, "off_topic", moderator)
    import_labels((imported.text, YES))
    rule_on(imported, "approve", moderator)
    rule_on(decided, "approve", moderator)
    grow_old(*comments)
    assert forecast(days=30, erases_labelled=True) == (3, 1)
    Retention(pk=1, days=30, erases_labelled=True).save()
    apply_retention()
    assert labels() == {TEXTS[0]: YES}


def test_a_file_imported_twice_outlives_the_withdrawal_of_either(db):
    first, second = import_labels((HARMLESS, NO)), import_labels((HARMLESS, NO))
    withdraw_import(job=first)
    assert labels() == {HARMLESS: NO}
    withdraw_import(job=second)
    assert labels() == {}


def test_the_latest_import_counts_even_if_it_came_before(db):
    jobs = [import_labels((HARMLESS, label)) for label in (NO, YES, NO)]
    assert (labels(), jobs[2].added) == ({HARMLESS: NO}, 1)
    for step in (lambda: add_labels([(HARMLESS, YES)]), lambda: import_labels((HARMLESS, NO))) * 2:
        before = labels()
        step()
        assert labels() != before


@dataclass
class Said:
    """What the rules know of one text. Each list is oldest first."""

    imports: list = field(default_factory=list)
    decisions: list = field(default_factory=list)
    ruling: str = ""
    kept_for_ruling: bool = False

    @property
    def label(self):
        return self.ruling or next((label for _, label in reversed(self.decisions + self.imports)), "")

    @property
    def held(self):
        return bool(self.imports or self.decisions or self.kept_for_ruling)


class Rules:
    """The manual's rules, with no database."""

    def __init__(self):
        self.texts, self.expired = {}, set()

    def of(self, text):
        return self.texts.setdefault(text, Said())

    def take(self, sources, *, withdrawal=False):
        for text, said in list(self.texts.items()):
            said.imports = [one for one in said.imports if one[0] not in sources]
            said.decisions = [one for one in said.decisions if one[0] not in sources]
            if not said.held and withdrawal and said.ruling:
                said.kept_for_ruling = True
            elif not said.held:
                del self.texts[text]


texts, verdicts, picks = st.sampled_from(TEXTS), st.sampled_from([YES, NO]), st.integers(0, 5)
STEPS = st.one_of(
    st.tuples(st.just("import"), st.dictionaries(texts, verdicts, min_size=1)),
    st.tuples(st.just("comment"), texts, st.sampled_from(["ravi", "anu"]), st.integers(0, 1), verdicts),
    st.tuples(st.just("decide"), picks, verdicts),
    st.tuples(st.just("rule"), texts, verdicts),
    st.tuples(st.just("withdraw"), picks),
    st.tuples(st.just("erase"), picks),
    st.tuples(st.just("erase author"), st.sampled_from(["ravi", "anu"]), st.integers(0, 1)),
    st.tuples(st.just("expire"), picks, st.booleans()),
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(STEPS, min_size=6, max_size=16))
def test_any_history_leaves_the_labels_that_the_rules_give(site, outsider, admin, steps):
    sites, rules, jobs, comments, written = list(Site.objects.order_by("pk")), Rules(), [], [], {}

    def decide(comment, label):
        if not fresh(comment).erased:
            rule_on(comment, "offensive" if label == YES else "approve", admin)
            rules.of(comment.text).decisions.append((comment, label))

    with transaction.atomic():
        for step in steps:
            match step:
                case "import", rows:
                    jobs.append(import_labels(*rows.items()))
                    for text, label in rows.items():
                        rules.of(text).imports.append((jobs[-1], label))
                case "comment", text, author, place, label:
                    comments.append(arrive(sites[place], text, author=author, language="ta"))
                    written.setdefault((author, place), []).append(comments[-1])
                    decide(comments[-1], label)
                case "decide", pick, label if comments:
                    decide(comments[pick % len(comments)], label)
                case "rule", text, label if text in rules.texts:
                    correct_label(example=Example.objects.get(text=text), label=label, note="", by=admin)
                    rules.of(text).ruling = label
                case "withdraw", pick if jobs:
                    withdraw_import(job=jobs[pick % len(jobs)])
                    rules.take([jobs[pick % len(jobs)]], withdrawal=True)
                case "erase", pick if comments:
                    comment = comments[pick % len(comments)]
                    erase_comments(comments=Comment.objects.filter(pk=comment.pk), actor=AUTOMATIC)
                    rules.take([comment])
                case "erase author", author, place:
                    erase_comments_by(site=sites[place], author=author, actor=AUTOMATIC)
                    rules.take(written.get((author, place), []))
                case "expire", pick, erases_labelled if comments:
                    grow_old(comments[pick % len(comments)])
                    rules.expired.add(comments[pick % len(comments)])
                    expected, before = forecast(days=30, erases_labelled=erases_labelled), len(rules.texts)
                    Retention(pk=1, days=30, erases_labelled=erases_labelled).save()
                    apply_retention()
                    rules.take(rules.expired if erases_labelled else [])
                    assert expected.labels == before - len(rules.texts)
            assert labels() == {text: said.label for text, said in rules.texts.items()}
        transaction.set_rollback(True)
