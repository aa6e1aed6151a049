# shellcheck shell=bash
# In a fresh clone: scripts/run with no argument serves the SLOs of the demo services.
# shellcheck source=tests/package/helpers.sh
source /checks/helpers.sh

/root/sloprobe/scripts/run &
await 9115 /metrics '^sloprobe_target_up\{.*\} 1'
await 9115 /metrics '^sloprobe_slo_availability_ratio\{'
