#!/usr/bin/env bash
# need.sh PROGRAM DEBIAN_PACKAGE [CONDA_PACKAGE]: installs a program that is not on PATH. Either package
# may be ''. Conda packages go to .local/tools, whose bin folder the Makefile puts on PATH.
set -euo pipefail
program=$1 debian=$2 conda=${3:-}
tools="$(cd "$(dirname "$0")/../.." && pwd)/.local/tools"
command -v "$program" >/dev/null && exit 0

echo "Installing $program" >&2
sudo=$([ "$(id -u)" = 0 ] || echo "sudo -n")
if [ -n "$debian" ] && command -v apt-get >/dev/null && $sudo true 2>/dev/null; then
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$debian" >/dev/null
  # Debian starts the servers that it installs, and Prometheus would listen on every address.
  if [ -d /run/systemd/system ] && [ -f "/lib/systemd/system/$debian.service" ]; then
    $sudo systemctl disable --now "$debian"
  fi
elif [ -n "$conda" ] && command -v micromamba >/dev/null; then
  micromamba "$([ -d "$tools" ] && echo install || echo create)" -q -y -p "$tools" -c conda-forge "$conda"
else
  echo "$program is missing. Put it on PATH, for example with:" >&2
  [ -z "$debian" ] || echo "  sudo apt-get install $debian" >&2
  [ -z "$conda" ] || echo "  micromamba create -p $tools -c conda-forge $conda" >&2
  exit 1
fi
