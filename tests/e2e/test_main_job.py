"""One line probes a Service by its name, and Prometheus reads its SLO."""

import subprocess

import pytest

from rig.certificates import Authority
from rig.main_job import CLUSTER_DNS, KARPENTER, TARGET, start_karpenter
from rig.process import REPOSITORY, free_port
from rig.servers import Dnsmasq, Nginx, Prometheus, scrape_job
from rig.sloprobe import Sloprobe

EVERY_SECOND = {"defaults": {"interval": "1s"}}


def test_one_line_needs_no_file(rig):
    start_karpenter(rig)
    sloprobe = Sloprobe(rig, args=["--target", TARGET, "--objective", "99.9"])

    metrics = sloprobe.wait_for_metrics(lambda m: m.sum("sloprobe_probes_total", result="success"))
    assert metrics.value("sloprobe_target_up", target=TARGET) == 1
    assert metrics.value("sloprobe_slo_availability_ratio") == 1
    assert metrics.value("sloprobe_slo_error_budget_remaining_ratio") == 1
    assert metrics.value("sloprobe_slo_error_budget_seconds") == 2592
    assert metrics.value("sloprobe_slo_time_seconds_total", verdict="good") == 10


def test_prometheus_reads_the_cost_of_an_outage(rig):
    nginx = start_karpenter(rig)
    sloprobe = Sloprobe(rig, EVERY_SECOND, ["--target", TARGET, "--objective", "99.99"])
    prometheus = Prometheus(rig, [scrape_job(sloprobe)])

    sloprobe.wait_for_probes(TARGET, "success", 2)
    nginx.stop()
    sloprobe.wait_for_probes(TARGET, "failure", 6)
    prometheus.wait_for_rows("sloprobe_target_up == 0")
    prometheus.wait_for_rows('sloprobe_slo_alert{severity="page"} == 1')
    nginx.start()
    prometheus.wait_for_rows("sloprobe_target_up == 1")

    # One query sees one scrape, so its figures belong together.
    rows = prometheus.query(f'{{target="{TARGET}"}}')

    def read(name, **wanted):
        [value] = [value for labels, value in rows
                   if labels["__name__"] == name and wanted.items() <= labels.items()]
        return value

    good, bad = (read("sloprobe_probes_total", result=r) for r in ("success", "failure"))
    answered = len((nginx.folder / "probes.log").read_text().splitlines())
    assert 3 <= good <= answered and bad >= 6
    assert read("sloprobe_probe_failures_total", reason="connect") >= 5
    assert read("sloprobe_slo_availability_ratio") == pytest.approx(good / (good + bad))
    assert read("sloprobe_slo_error_budget_remaining_ratio") == pytest.approx(1 - bad / 259.2)
    for window in ("5m", "30m", "1h", "2h", "6h", "1d", "3d"):
        assert read("sloprobe_slo_burn_rate", window=window) == pytest.approx(
            bad / (good + bad) / 0.0001)
    assert f'msg="target is down" target={TARGET} reason=connect' in sloprobe.log()


def test_a_name_is_probed_until_it_resolves(rig):
    Nginx(rig, KARPENTER)
    dns = Dnsmasq(rig)
    sloprobe = Sloprobe(rig, EVERY_SECOND, ["--target", TARGET])

    metrics = sloprobe.wait_for_probes(TARGET, "failure")
    assert metrics.value("sloprobe_probe_failures_total", reason="dns") >= 1
    assert metrics.value("sloprobe_slo_availability_ratio") == 0
    dns.process.stop()
    Dnsmasq(rig, CLUSTER_DNS)
    assert sloprobe.wait_for_probes(TARGET, "success").value("sloprobe_target_up") == 1


def test_promtool_accepts_every_kind_of_series(rig):
    authority, port = Authority(rig), free_port()
    certificate = authority.issue("127.0.0.1")
    nginx = Nginx(rig, f"server {{ listen 127.0.0.1:{port} ssl; "
                       f"{certificate.nginx_directives()} return 200; }}")
    name = 'say "hi" \\ to 東京'
    sloprobe = Sloprobe(rig, {**EVERY_SECOND, "targets": [
        {"name": name, "url": nginx.url, "endpoints": "all", "labels": {"note": 'a"} 1\nb'},
         "slo": {"latency": {"threshold": "1s", "objective": 99}}},
        {"name": "untrusted", "url": f"https://127.0.0.1:{port}"}]})
    sloprobe.wait_for_probes(name, "success")

    metrics = sloprobe.wait_for_probes("untrusted", "failure")
    assert metrics.value("sloprobe_endpoint_up", target=name, note='a"} 1\nb') == 1
    assert metrics.value("sloprobe_tls_cert_expiry_timestamp_seconds") == certificate.expiry
    checked = subprocess.run(["promtool", "check", "metrics"], input=metrics.text, text=True,
                             capture_output=True)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")

    manual = (REPOSITORY / "docs" / "metrics.md").read_text()
    families = [line.split()[2] for line in metrics.text.splitlines() if line.startswith("# TYPE")]
    assert [family for family in families if f"`{family}`" not in manual] == []
