#!/usr/bin/env bash
# Drives the set-up in Helix, through a tmux of its own. Run it from the checkout's root with wattle
# on the PATH, and name a conda environment that has helix and tmux.
set -euo pipefail
tools=$(realpath "$1")/bin
home=$(mktemp -d)
tmux() { "$tools/tmux" -f /dev/null -S "$home/tmux" "$@"; }
trap 'tmux kill-server; rm -rf "$home"' EXIT
mkdir "$home/helix"
cp editors/helix/languages.toml "$home/helix"

shows() {
  for _ in $(seq 300); do
    if tmux capture-pane -p | grep -F -- "$1" >/dev/null; then return; fi
    sleep 0.2
  done
  tmux capture-pane -p
  echo "Helix does not show: $1" >&2
  return 1
}

XDG_CONFIG_HOME=$home XDG_CACHE_HOME=$home tmux new-session -d -x 160 -y 50 "$tools/hx" examples/mistake.wat
shows '●'
tmux send-keys ':open examples/shapes.wat:11:13' Enter
shows 'only circles'
tmux send-keys Space k
shows 'Can be refined to'
tmux send-keys C-c Space a
shows 'Preview: Refine field types'
tmux send-keys Enter
shows '+    (field $item (ref $circle))'
echo "Helix: diagnostics, hover and a preview work"
