"""A script that calls the API with a token."""

from django.test import Client

from annotate.services import tokens


class Script(Client):
    def __init__(self, token):
        super().__init__(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})

    @classmethod
    def of(cls, researcher):
        return cls(tokens.make(owner=researcher, name="script"))

    def send(self, path, body=""):
        return self.post(path, body, content_type="application/json")

    def finish(self, path, body=""):
        """Queue a job, do it, and return it as the API then shows it."""
        from annotate.server.worker import work_once

        queued = self.send(path, body)
        assert queued.status_code == 202, queued.text
        assert work_once()
        return self.get(queued.json()["url"]).json()
