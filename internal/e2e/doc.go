// Package e2e tests brainmod as people use it: the built binary, real git, and
// the real Claude Code and Codex with scripted models.
//
// The tests run one at a time. An edit goes through when the daemon takes over
// 1.2 s, so a machine crowded with agents would change their outcome.
package e2e
