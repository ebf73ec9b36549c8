import sys
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management.base import CommandError
from django.core.management.commands import migrate
from django.utils import timezone

from annotate.failures import words_for
from annotate.services.maintenance import schema
from annotate.services.maintenance.backups import write_archive
from annotate.services.maintenance.database import create_installation, require_installation
from annotate.services.store import backup_lock
from simcore.errors import HeadtailError


class Command(migrate.Command):
    """Django's own, after a backup. Every other command migrates through this one."""

    def handle(self, *args: Any, **options: Any) -> None:
        changes = not (options["plan"] or options["check_unapplied"])
        path = settings.HOME / "backups" / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.zip"
        try:
            if changes:
                create_installation()
            else:
                require_installation()
            if (
                changes
                and (schema.is_behind() or options["migration_name"])
                and schema.holds_data()
            ):
                print(f"Backing up to {path} before upgrading the database…", file=sys.stderr)
                path.parent.mkdir(mode=0o700, exist_ok=True)
                with backup_lock():
                    write_archive(path)
        except (HeadtailError, ImproperlyConfigured, OSError) as error:
            raise CommandError(f"The database was not upgraded. {words_for(error)}") from error
        super().handle(*args, **options)
