#!/usr/bin/env bash
# Makes docs/screens.svg again: runs the program on the samples in tmux, and draws what the terminal holds.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
terminal() { tmux -u -S "$work/socket" -f /dev/null "$@"; }
trap 'terminal kill-server 2>/dev/null || true; rm -rf "$work"' EXIT

await() {
  for _ in {1..300}; do
    [[ $(terminal capture-pane -p) == *"$1"* ]] && return
    sleep 0.1
  done
  echo "the screen never showed: $1" >&2
  exit 1
}

(cd "$root" && go build -o "$work/" ./cmd/scd2hive ./cmd/bench/ansi2svg)
ln -s "$root/samples" "$work/samples"

terminal new-session -d -x 136 -y 48 -c "$work" 'env -u NO_COLOR -u CI TERM=tmux-256color ./scd2hive samples' \; set status off
await 'loads in'
terminal send-keys / lookup-gbk Enter Enter Down Down Down
await '▸ update'
terminal capture-pane -p -e -N | "$work/ansi2svg" >"$root/docs/screens.svg"
