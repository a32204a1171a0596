package repokey

import (
	"slices"
	"strings"
)

const azure = "dev.azure.com"

// IsForge reports whether host is a well-known public forge, under any of its names.
func IsForge(host string) bool { return forge(strings.ToLower(host)) != "" }

// forge gives the main name of a well-known public forge, or "".
func forge(host string) string {
	switch host {
	case "github.com", "www.github.com", "ssh.github.com":
		return "github.com"
	case "gitlab.com", "www.gitlab.com", "altssh.gitlab.com":
		return "gitlab.com"
	case "bitbucket.org", "www.bitbucket.org", "altssh.bitbucket.org":
		return "bitbucket.org"
	case azure, "ssh.dev.azure.com", "vs-ssh.visualstudio.com":
		return azure
	case "codeberg.org", "git.sr.ht", "gitee.com":
		return host
	}
	return ""
}

// forgeForm removes what a forge adds to one of its transports and not to the other.
func forgeForm(host string, parts []string) (string, []string) {
	switch main := forge(host); {
	case main == azure && host != azure && len(parts) > 0 && parts[0] == "v3":
		return azure, parts[1:]
	case main == azure:
		return azure, azurePath(parts)
	case main != "":
		return main, parts
	}
	if org, ok := strings.CutSuffix(host, ".visualstudio.com"); ok && len(parts) > 0 {
		if parts[0] == "defaultcollection" {
			parts = parts[1:]
		}
		return azure, azurePath(append([]string{org}, parts...))
	}
	return host, bitbucketPath(parts)
}

// azurePath turns org[/project]/_git/repo into org/project/repo. Azure leaves
// the project out when it has the repo's name.
func azurePath(parts []string) []string {
	repo := len(parts) - 1
	switch slices.Index(parts, "_git") {
	case 1:
		return []string{parts[0], parts[repo], parts[repo]}
	case 2:
		return []string{parts[0], parts[1], parts[repo]}
	}
	return parts
}

// bitbucketPath removes the [context/]scm that Bitbucket Server puts before
// project/repo over HTTP. It applies to ssh too, so that a GitLab group that
// happens to be called scm still has one spelling.
func bitbucketPath(parts []string) []string {
	if len(parts) < 3 {
		return parts
	}
	switch prefix := len(parts) - 2; strings.Join(parts[:prefix], "/") {
	case "scm", "bitbucket/scm", "stash/scm", "git/scm":
		return parts[prefix:]
	}
	return parts
}
