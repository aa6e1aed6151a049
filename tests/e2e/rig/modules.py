"""Modules, as a configuration has them."""


def module(prober, **keys):
    """It prefers IPv4, where the servers of the tests listen."""
    family = {} if prober == "unix" else {"preferred_ip_protocol": "ip4"}
    return {"prober": prober, prober: {**family, **keys}}


def http_modules(timeout="30s", **blocks):
    """A configuration with one HTTP module for each keyword."""
    return {"modules": {name: {"prober": "http", "timeout": timeout, "http": block}
                        for name, block in blocks.items()},
            "defaults": {"interval": "1m"}}
