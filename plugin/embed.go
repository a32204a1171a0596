// Package plugin holds the Claude Code plugin, so that the binary can install it.
package plugin

import "embed"

// Files is the plugin as Claude Code loads it, without its tests and tooling.
//
//go:embed .claude-plugin/plugin.json hooks skills agents
var Files embed.FS
