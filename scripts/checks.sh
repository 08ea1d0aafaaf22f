# shellcheck shell=bash
# What the check-* scripts share. They run from the repository's root, and talk only to servers that they start.
set -euo pipefail

sample=$PWD/samples/chair.stl
work=$(mktemp -d)

finish() {
	local status=$?
	# shellcheck disable=SC2046
	kill $(jobs -p) 2>/dev/null || true
	wait
	((status == 0)) || tail -n 10 "$work"/*.log >&2 || true
	rm -rf "$work"
}
trap finish EXIT

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

# free_address prints a loopback address that nothing listens on.
free_address() {
	local port
	while port=$((20000 + RANDOM % 12000)) && [[ -n $(ss -Htan "sport = :$port") ]]; do :; done
	echo "127.0.0.1:$port"
}

# start NAME COMMAND... runs a server until the script ends. Its pid is then in $!.
start() {
	"${@:2}" >>"$work/$1.log" 2>&1 &
}

# await COMMAND... repeats a command until it succeeds, for two minutes at most.
await() {
	local deadline=$((SECONDS + 120))
	until "$@" >/dev/null 2>&1; do
		((SECONDS < deadline)) || fail "still failing: $*"
		sleep 0.1
	done
}

await_ready() { await curl -fsS "http://$1/readyz"; }

# expect_serving ADDRESS ENGINE checks that a server knows the sample chair, with that engine.
expect_serving() {
	await_ready "$1"
	local label engine
	label=$(curl -fsS --data-binary "@$sample" "http://$1/v1/classify" | jq -r .label)
	engine=$(curl -fsS "http://$1/v1/models" | jq -r 'first(.. | .engine? // empty)')
	[[ $label == chair && $engine == "$2" ]] || fail "got $label from $engine, want chair from $2"
	echo "ok: $label, from engine $engine"
}
