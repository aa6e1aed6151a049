# shellcheck shell=bash
# Under a booted systemd: the life of the hardened service, from the boot to a purge.
# shellcheck source=tests/package/helpers.sh
source /checks/helpers.sh

config=/etc/sloprobe/sloprobe.yml
property() { systemctl show --value --property="$1" sloprobe; }

step "It starts at boot, confined"
await 9115 /readyz ' 200 '
pid=$(property MainPID)
[[ $(stat --format=%U "/proc/$pid") == sloprobe ]]
grep -qE '^CapEff:\s0+2000$' "/proc/$pid/status" # CAP_NET_RAW alone.
grep -qE '^Seccomp:\s2$' "/proc/$pid/status"
[[ $(findmnt --task "$pid" --noheadings --output VFS-OPTIONS /) == ro,* ]]

step "A reload adds targets, and it probes them"
cat >"$config" <<'END'
defaults: {interval: 200ms}
targets:
  - {name: web, url: "localhost:9115/healthz"}
  - {name: ping, url: "icmp://127.0.0.1"}
  - {name: closed, url: "tcp://127.0.0.1:1"}
END
systemctl reload sloprobe
await 9115 /metrics '^sloprobe_target_up\{target="web"\} 1'
await 9115 /metrics '^sloprobe_target_up\{target="ping"\} 1'
await 9115 /metrics '^sloprobe_target_up\{target="closed"\} 0'

step "A bad file fails the reload, and changes nothing"
echo 'objectve: 99' >>"$config"
fails systemctl reload sloprobe
sed -i '$d' "$config"
await 9115 /metrics '^sloprobe_target_up\{target="web"\} 1'
[[ $(property MainPID) == "$pid" ]]

step "It stops cleanly, and has stored what it saw"
systemctl stop sloprobe
[[ $(property Result) == success && $(property ExecMainStatus) == 0 ]]
report=$(runuser -u sloprobe -- sloprobe report --config.file "$config" \
  --storage.path /var/lib/sloprobe --from 1h --target closed)
[[ $report == *MISSED*connect* ]]

step "It comes back after a crash"
systemctl start sloprobe
systemctl kill --signal=KILL sloprobe
await 9115 /metrics '^sloprobe_store_healthy 1'
[[ $(property NRestarts) == 1 ]]

step "An upgrade restarts it, and keeps the configuration"
pid=$(property MainPID)
dpkg --install /sloprobe.deb >/dev/null
await 9115 /metrics '^sloprobe_target_up\{target="ping"\} 1'
[[ $(property MainPID) != "$pid" ]]

step "A purge stops it, and leaves only the history"
dpkg --purge sloprobe >/dev/null
fails get 9115 /readyz
[[ ! -e /etc/sloprobe && ! -L /etc/systemd/system/multi-user.target.wants/sloprobe.service ]]
[[ -s /var/lib/sloprobe/sloprobe.db ]]

step "A first install starts it at once"
dpkg --install /sloprobe.deb >/dev/null
await 9115 /readyz ' 200 '
