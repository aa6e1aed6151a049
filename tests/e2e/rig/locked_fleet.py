"""A fleet whose pods want TLS and a password, of each other too."""

import base64

import bcrypt

from rig.certificates import Authority
from rig.fleet import Fleet
from rig.sloprobe import as_yaml
from rig.web import fetch

PASSWORDS = {"ann": "open sesame", "peer": "between pods"}


class LockedFleet(Fleet):
    """The certificate has only the fleet's name. A pod's `get` logs in as ann."""

    def __init__(self, rig, config, args=()):
        super().__init__(rig, config, args)
        self.authority = Authority(rig)
        certificate = self.authority.issue(self.name)
        folder = rig.subfolder("secrets")
        for user, password in PASSWORDS.items():
            (folder / user).write_text(password + "\n")
        (folder / "web.yml").write_text(as_yaml({
            "tls_server_config": {"cert_file": str(certificate.cert),
                                  "key_file": str(certificate.key)},
            "basic_auth_users": {user: bcrypt.hashpw(password.encode(), bcrypt.gensalt(4)).decode()
                                 for user, password in PASSWORDS.items()}}))
        self.args.append(f"--web.config.file={folder / 'web.yml'}")
        self.config["peers"].update(
            scheme="https", tls_config={"ca_file": str(self.authority.path)},
            basic_auth={"username": "peer", "password_file": str(folder / "peer")})
        self._password_file = folder / "ann"

    def start(self, *args, **options):
        pod = super().start(*args, ready=False, **options)
        pod.url = f"https://{pod.address}"
        tls = self.authority.client_context()
        tls.check_hostname = False

        def get(path, params=None, headers=None, login=("ann", PASSWORDS["ann"]), **options):
            headers = dict(headers or {})
            if login:
                encoded = base64.b64encode(":".join(login).encode()).decode()
                headers["Authorization"] = f"Basic {encoded}"
            return fetch(pod.url + path, params, headers=headers, tls=tls, **options)
        pod.get = get
        pod.wait_until_ready()
        return pod

    def client_flags(self, pod, **changed):
        """With which a command reaches this pod as ann. A value of None leaves that flag out."""
        flags = {"username": "ann", "password_file": self._password_file,
                 "ca_file": self.authority.path, "tls_name": self.name, **changed}
        return [f"--server={pod.url}", *(f"--server.{key.replace('_', '-')}={value}"
                                         for key, value in flags.items() if value is not None)]
