# shellcheck shell=bash
# With only the package's own dependencies: probes a server, sees it fail, and reports on that.
# shellcheck source=tests/package/helpers.sh
source /checks/helpers.sh

as_service=(setpriv --reuid=sloprobe --regid=sloprobe --clear-groups)
export SLOPROBE_CONFIG_FILE=/etc/sloprobe/sloprobe.yml SLOPROBE_STORAGE_PATH=/var/lib/sloprobe
set -a
# shellcheck source=deploy/debian/etc/default/sloprobe
source /etc/default/sloprobe
set +a
"${as_service[@]}" sloprobe --config.check

# A second sloprobe is the server to probe.
sloprobe --web.listen-address=127.0.0.1:8080 --storage.path= --log.level=error &
target=$!
await 8080 /healthz ' 200 '
echo '  - {name: website, url: "127.0.0.1:8080/healthz", interval: 200ms}' >>"$SLOPROBE_CONFIG_FILE"
"${as_service[@]}" sloprobe &
service=$!
await 9115 /metrics '^sloprobe_target_up\{.*"website".*\} 1'
await 9115 '/probe?target=127.0.0.1:8080/healthz' '^probe_success 1'
kill "$target"
await 9115 /metrics '^sloprobe_target_up\{.*"website".*\} 0'
kill "$service"
wait "$service"

report=$("${as_service[@]}" sloprobe report --from 1h --timezone Europe/Berlin)
echo "$report"
[[ $report == *MISSED*connect* ]]
