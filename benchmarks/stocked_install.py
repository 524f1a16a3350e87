"""An install as it would be after a while: comments, people's decisions, reports, labels and a trained model."""

from itertools import islice
from pathlib import Path

from benchmarks.comment_stream import stream, write_stream
from benchmarks.timing import CardPage, Connection, time_command
from tests.install import Install, wait_for

SITE, SMALL_SITE = 1, 2
COMMENTS_A_LABEL = 20
DECISIONS = 60
CHORES = (
    "moderation_auditdraw WHERE example_id IS NULL",
    "common_bookmark WHERE name LIKE 'rescoring:_%'",
    "common_outboxevent",
)


class Stocked:
    def __init__(self, install: Install, data_folder: Path, size: int) -> None:
        self.install, self.size, self.comments = install, size, stream(data_folder, "sent")
        self.commands: dict[str, tuple[float, int]] = {}
        for name in ("News", "Small"):
            install.run("addsite", name)
        install.add_person("chief", "moderator", "annotator", "admin")
        self.key = install.issue_key()
        # The small site's few comments are the oldest, which is the worst case for a filter on it.
        install.run("import", write_stream(data_folder, install.folder / "small.csv", 300), "--site=Small")
        comments = write_stream(data_folder, install.folder / "comments.csv", size)
        labels = write_stream(data_folder, install.folder / "labels.csv", size // COMMENTS_A_LABEL, labelled=True)
        self.time_command("import comments", "import", comments, "--site=News")
        self.time_command("import labels", "import", labels)
        self.time_command("train", "train", "--language=ta")
        self.time_command("score", "score", comments)

    def time_command(self, title: str, *arguments: object) -> None:
        self.commands[title] = time_command(self.install, *arguments)

    def settle(self) -> None:
        """Waits for the chores that follow an import and a promotion, which would take a core from what is timed."""
        wait_for(lambda: not any(self.install.rows(f"SELECT 1 FROM {rows} LIMIT 1") for rows in CHORES), 900, 1)

    def serve(self) -> None:
        self.install.serve()
        self.person = Connection.signed_in(self.install, "chief")
        self.api = Connection.with_key(self.install, self.key)
        self.sent = self.api.post_json("/api/v1/comments/", list(islice(self.comments, 100)))
        for comment in self.sent[:60]:
            self.api.post_json("/api/v1/reports/", {"comment": comment["id"], "message": "rude"})
        for queue in ("useful", "audit", "suspect"):
            wait_for(lambda queue=queue: self.person.post_form(f"/label/queues/{queue}/next/")["cards"].strip(), 900, 1)
        self.settle()
        self.moderating = CardPage(self.person, "/queue/pending/next/", "/queue/pending/decide/{}/", "reject")
        self.labelling = CardPage(self.person, "/label/queues/useful/next/", "/label/cards/{}/", "offensive")
        auditing = CardPage(self.person, "/label/queues/audit/next/", "/label/cards/{}/", "not_offensive")
        for _ in range(DECISIONS):
            self.moderating.answer()
            auditing.answer()
