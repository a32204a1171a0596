#!/bin/sh
# Installs brainmod from your team's server into $BRAINMOD_INSTALL_DIR, by default ~/.local/bin.
set -eu

server='@SERVER@'

fail() {
  printf 'brainmod: %s\n' "$1" >&2
  exit 1
}

fetch() {
  if command -v curl >/dev/null; then
    curl -fsSL -o "$work/$1" "$server/download/$1"
  else
    wget -q -O "$work/$1" "$server/download/$1"
  fi || fail "cannot download $server/download/$1"
}

checksum() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

platform() {
  case $(uname -s) in
    Linux) os=linux ;;
    Darwin) os=darwin ;;
    MINGW* | MSYS* | CYGWIN*) fail "on Windows, run this in PowerShell: irm $server/download/install.ps1 | iex" ;;
    *) os=$(uname -s | tr '[:upper:]' '[:lower:]') ;;
  esac
  case $(uname -m) in
    x86_64 | amd64) arch=amd64 ;;
    aarch64 | arm64) arch=arm64 ;;
    *) arch=$(uname -m) ;;
  esac
}

# Nothing runs until the last line, so a script that was cut short does nothing.
main() {
  platform
  dir=${BRAINMOD_INSTALL_DIR:-$HOME/.local/bin}
  dir=${dir%/}
  # Beside the target, so that the last step is one rename, and /tmp need not allow programs.
  { mkdir -p "$dir" && work=$(mktemp -d "$dir/.brainmod.XXXXXX"); } || fail "cannot write to $dir; set BRAINMOD_INSTALL_DIR"
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM

  fetch checksums.txt
  if ! line=$(grep -E "  brainmod_${os}_${arch}(\.tar\.gz)?\$" "$work/checksums.txt"); then
    offered=$(sed -n 's/.*  brainmod_\([a-z0-9_]*\).*/\1/p' "$work/checksums.txt" | tr '\n' ' ')
    fail "$server has no brainmod for ${os}_$arch, only for: $offered
Ask its operator to set BRAINMOD_DOWNLOADS, or run 'go install ./cmd/brainmod' in a clone."
  fi
  name=${line##* }
  fetch "$name"
  [ "$(checksum <"$work/$name")" = "${line%% *}" ] || fail "$name does not match its checksum, so nothing was installed; try again"

  case $name in
    *.tar.gz) tar -xzof "$work/$name" -C "$work" brainmod ;;
    *) mv "$work/$name" "$work/brainmod" ;;
  esac
  chmod 755 "$work/brainmod"
  version=$("$work/brainmod" version) || fail "the server's brainmod does not run on this machine, so nothing was installed.
It may need the server's own C library. Ask its operator to build it with CGO_ENABLED=0, or to set BRAINMOD_DOWNLOADS."
  mv -f "$work/brainmod" "$dir/brainmod"

  printf 'Installed %s in %s\n' "$version" "$dir"
  case :$PATH: in
    *:"$dir":* | *:"$dir"/:*) ;;
    *) printf "That folder is not on your PATH. Run this, and add it to your shell's profile:\n  export PATH=\"%s:\$PATH\"\n" "$dir" ;;
  esac
}

main
