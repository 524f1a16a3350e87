"""A decision costs the same however many comments its platform holds. SQLite's own steps are counted, not time."""

from tests.corpus import HARMLESS
from tests.doing import arrive, rule_on, signed_in
from tests.searching import only_on_sqlite
from tests.sqlite_work import steps_of

PLATFORM = "facebook"
HISTORY = 1000


@only_on_sqlite
def test_sending_reading_and_the_page_pass_over_a_connections_history(there, connected, site, moderator, admin):
    here, client = connected(), signed_in(admin)

    def steps_for_a_comment():
        key = there.post(HARMLESS)
        reading = steps_of(here.sync)
        rule_on(here[key], "spam", moderator)
        sending = steps_of(here.send)
        assert not there.shows(key)
        return reading, sending, steps_of(lambda: client.get(here.connection.get_absolute_url()))

    first = there.post(HARMLESS)
    before = steps_for_a_comment()
    arrive(site, *(f"{HARMLESS} {number}" for number in range(HISTORY)))
    here.link_the_rest(like=first)
    here.sync()
    assert max(later - earlier for earlier, later in zip(before, steps_for_a_comment(), strict=True)) < HISTORY
