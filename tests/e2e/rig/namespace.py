"""A network that nothing can leave, with a pod's view of DNS."""

import ctypes
import os
import subprocess

CLONE_NEWNS = 0x00020000
CLONE_NEWNET = 0x40000000

RESOLV_CONF = """\
nameserver 127.0.0.1
search dev.svc.cluster.local svc.cluster.local cluster.local
options ndots:5
"""
HOSTS = "127.0.0.1 localhost\n::1 localhost\n"

# Every address in these ranges is local: the first serves for pods, the second for ClusterIPs.
LOCAL_RANGES = ("192.0.2.1/24", "198.51.100.1/24")

_ROUTES = {"unroutable": "unreachable {}", "silent": "unicast {} dev lo"}


def divert(rig, address, route):
    """Takes one local address away until the rig ends. `route` is a key of _ROUTES."""
    words = [*_ROUTES[route].format(address).split(), "table", "local"]
    subprocess.run(["ip", "route", "add", *words], check=True)
    rig.callback(subprocess.run, ["ip", "route", "delete", *words], check=True)


def enter_private_network(folder):
    """Moves this thread, and all that it starts later, into new network and mount namespaces."""
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET | CLONE_NEWNS) != 0:
        raise OSError(ctypes.get_errno(), "cannot unshare; run as root or under `unshare -r`")
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    os.environ.pop("SSL_CERT_DIR", None)  # It would add to the roots that a test chooses.
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            del os.environ[name]

    subprocess.run(["mount", "--make-rprivate", "/"], check=True)
    for name, content in (("resolv.conf", RESOLV_CONF), ("hosts", HOSTS)):
        (folder / name).write_text(content)
        subprocess.run(["mount", "--bind", folder / name, f"/etc/{name}"], check=True)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for addresses in LOCAL_RANGES:
        subprocess.run(["ip", "address", "add", addresses, "dev", "lo"], check=True)
