#!/bin/sh
# Adds brainmod's remember, recall and recent commands to this repo. It overwrites nothing.
# For the brainmod program itself, see /download/install.sh.
set -euC

usage='Usage: sh -s -- [--client claude-code|codex|cursor|all]... [--list]'

fail() {
  printf 'brainmod: %s\n%s\n' "$1" "$usage" >&2
  exit 2
}

choose() {
  case $(printf %s "$1" | tr '[:upper:]' '[:lower:]') in
    claude | claude-code | 'claude code') clients="$clients claude-code" ;;
    codex) clients="$clients codex" ;;
    cursor) clients="$clients cursor" ;;
    all) clients="$clients claude-code codex cursor" ;;
    *) fail '--client takes claude-code, codex, cursor or all' ;;
  esac
}

# offer CLIENT PATH, with the content on standard input.
offer() {
  case "$clients " in *" $1 "*) ;; *) return 0 ;; esac
  if [ -e "$2" ] || [ -L "$2" ]; then
    if [ -f "$2" ] && [ "$(tr -d '\r' <"$2")" = "$(cat)" ]; then state=current; else state=kept; fi
  elif [ -n "$list" ]; then
    state=missing
  elif mkdir -p "${2%/*}" && cat >"$2"; then
    state=added
  else
    state=failed status=1
  fi
  printf '%-8s %s\n' "$state" "$2"
  [ "$state" != kept ] || kept=yes
}

# Nothing runs until the last line, so a script that was cut short does nothing.
main() {
  clients='' list='' kept='' status=0
  while [ $# -gt 0 ]; do
    case $1 in
      --client) choose "${2-}"; shift ;;
      --client=*) choose "${1#*=}" ;;
      --list) list=yes ;;
      -h | --help) echo "$usage"; exit 0 ;;
      *) fail "unknown argument: $1" ;;
    esac
    shift
  done
  [ -n "$clients" ] || choose all
  if top=$(git rev-parse --show-toplevel 2>/dev/null); then cd "$top"; fi
  printf 'In %s:\n' "$PWD"

  # The server puts the files here.

  [ -z "$kept" ] || echo 'A kept file differs from ours. To replace it, delete it and run this again.'
  exit "$status"
}

{ main "$@"; }
