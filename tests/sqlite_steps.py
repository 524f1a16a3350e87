"""The work of a job's queries, as SQLite counts it. Unlike their time, it is the same in every run."""

from django.db import connection


def steps_of(job):
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 1)
    try:
        job()
    finally:
        connection.connection.set_progress_handler(None, 1)
    return len(steps)
