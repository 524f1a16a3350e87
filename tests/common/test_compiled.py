from datetime import timedelta

from django.db.models import CharField
from django.utils import timezone

from common.accounts.limits import CompiledForPerson, within_limits
from common.database.compiled import NOW, Compiled, ListSlot, Slot
from common.models import Change, User


def test_each_run_fills_the_slots_afresh(db):
    anu, ravi = User.objects.create(username="anu"), User.objects.create(username="ravi' OR 1=1 %s")
    people = User.objects.filter(date_joined__lte=NOW, pk__in=ListSlot("ids")).order_by("pk")
    others = Compiled(lambda: people.exclude(username=Slot("name", CharField())))
    both, yesterday = [anu.pk, ravi.pk], timezone.now() - timedelta(days=1)
    assert others(ids=both, name=ravi.username) == [anu]
    assert others(ids=both, name="")[1].date_joined == ravi.date_joined
    assert others(ids=[], name="") == others(now=yesterday, ids=both, name="") == []
    named = Compiled(lambda: User.objects.filter(username__in=ListSlot("names", CharField())))
    assert named(names=[ravi.username, "nobody"]) == [ravi]
    assert Compiled(people.none)() == []


def test_rows_are_read_as_the_orm_reads_them(db, django_assert_num_queries):
    anu = User.objects.create(username="anu", roles=["admin"])
    Change.objects.create(subject="key", by=anu, after={"a": 1})
    Change.objects.create(subject="list")
    changes = Change.objects.order_by("pk")
    for rows in (changes.values_list("after", "by__is_active", "created_at"), changes.values_list("after", flat=True)):
        assert Compiled(rows.all)() == list(rows)
    with django_assert_num_queries(1):
        first, second = Compiled(lambda: changes.select_related("by").defer("reason"))()
        assert (first.after, first.by.roles, second.subject, second.by) == ({"a": 1}, ["admin"], "list", None)


def test_a_persons_query_follows_their_limits_as_they_change(db):
    anu, ravi = User.objects.create(username="anu"), User.objects.create(username="ravi")
    for site_id in (1, 2):
        Change.objects.create(subject="key", site_id=site_id, by=anu)

    @CompiledForPerson
    def own(person):
        changes = within_limits(Change.objects.filter(by=person), person, site="site_id", language=None)
        return changes.order_by("pk").values_list("site_id", flat=True)

    assert (own(anu), own(ravi)) == ([1, 2], [])
    anu.site_ids = [2]
    assert own(anu) == [2]
