"""A throw-away PostgreSQL server on loopback."""

import glob
import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support.processes import free_port


@pytest.fixture(scope="session")
def postgres_server():
    pytest.importorskip("psycopg", reason="Install the `postgres` extra to test on PostgreSQL.")
    initdb = shutil.which("initdb") or max(
        glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None
    )
    if not initdb:
        pytest.skip("Install PostgreSQL, with initdb on PATH, to test on it.")
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # It refuses root.
    with tempfile.TemporaryDirectory() as folder:
        port, password = free_port(), secrets.token_hex()
        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), "-D", "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-NUheadtail", "-Apassword", "--pwfile=password", "-EUTF8", "--locale=C")
        # -F: no test cuts the power, so the server need not wait for the disk.
        run("pg_ctl", "start", "-l", "log", "-o", f"-F -h 127.0.0.1 -p {port} -k {folder}")
        yield f"postgresql://headtail:{password}@127.0.0.1:{port}"
        run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture
def new_postgres(postgres_server):
    """Gives the address of a new, empty database."""
    import psycopg

    def new():
        name = f"headtail_{secrets.token_hex(4)}"
        with psycopg.connect(f"{postgres_server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{postgres_server}/{name}"

    return new


@pytest.fixture
def postgres(new_postgres):
    return new_postgres()
