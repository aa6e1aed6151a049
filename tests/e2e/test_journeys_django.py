"""The manual's login to the admin site of a real Django, with its session cookie and CSRF token."""

import re
import sqlite3
import subprocess
import sys

import pytest
import yaml

from rig.check import verdict
from rig.journey_runs import results, run
from rig.process import REPOSITORY, free_port

PASSWORD = 'p&ss w=rd+"é%41'


@pytest.fixture(scope="module")
def django(module_rig):
    """The URL of a new project that has one user, and the path of its database."""
    folder = module_rig.subfolder("django")
    subprocess.run([sys.executable, "-m", "django", "startproject", "shop", folder], check=True)
    manage = [sys.executable, folder / "manage.py"]
    subprocess.run([*manage, "shell", "-c", f"""
from django.core.management import call_command
from django.contrib.auth.models import User
call_command("migrate", verbosity=0)
User.objects.create_superuser("prober", password={PASSWORD!r})"""], check=True)
    port = free_port()
    module_rig.start([*manage, "runserver", "--noreload", f"127.0.0.1:{port}"]).wait_for_port(port)
    return f"http://127.0.0.1:{port}", folder / "db.sqlite3"


def login(rig, password):
    """The arguments of `run` for the sample in the manual."""
    samples = re.findall(r"```yaml\n(.*?)```", (REPOSITORY / "docs/journeys.md").read_text(), re.S)
    sample, = (text for text in samples if "csrfmiddlewaretoken" in text)
    target = yaml.safe_load(sample)["targets"][0]
    target["journey"]["variables"]["password"]["file"] = str(rig.write("password", password + "\n"))
    return {"block": target["journey"], "http": target["http"]}


def test_it_logs_in_reads_a_page_and_logs_out(rig, django):
    url, database = django
    checked = run(rig, url, **login(rig, PASSWORD))
    assert results(checked) == ["success"] * 4, checked["error"]
    store = sqlite3.connect(database)
    rig.callback(store.close)
    assert store.execute("SELECT count(last_login) FROM auth_user").fetchone() == (1,)
    assert store.execute("SELECT count(*) FROM django_session").fetchone() == (0,)


def test_a_wrong_password_fails_the_login_step(rig, django):
    checked = run(rig, django[0], **login(rig, "wrong"))
    assert verdict(checked) == "body" and checked["error"].startswith("login: ")
    assert results(checked) == ["success", "failure", "skipped", "skipped"]


def test_without_the_token_django_refuses(rig, django):
    sample = login(rig, PASSWORD)
    http = sample["block"]["steps"][1]["http"]
    http["body"] = http["body"].replace("${csrf}", "")
    assert run(rig, django[0], **sample)["error"] == "login: status 403, expected 2xx"
