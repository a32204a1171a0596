package repokey

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxRemote leaves room for a long token in the URL.
const maxRemote = 8 << 10

// Remote is a git remote without its scheme, credentials, port and query.
type Remote struct {
	Host string // as written, since ssh aliases are case-sensitive
	Path string
	SSH  bool
}

// Normalise gives the one spelling of a remote, such as "github.com/acme/api".
// It reports false for a local path and for anything else that names no host.
func Normalise(remote string) (url string, ok bool) {
	r, ok := Split(remote)
	if !ok {
		return "", false
	}
	return r.Normalise()
}

// Split reads the forms of git-fetch(1): a URL, [user@]host:path, and either
// of them behind a remote helper's "transport::".
func Split(remote string) (Remote, bool) {
	remote = strings.TrimSpace(remote)
	if len(remote) > maxRemote {
		return Remote{}, false
	}
	if transport, address, ok := strings.Cut(remote, "::"); ok && isName(transport) {
		remote = address
	}
	if scheme, rest, ok := strings.Cut(remote, "://"); ok {
		return splitURL(strings.ToLower(scheme), rest)
	}
	return splitSCP(remote)
}

func splitURL(scheme, rest string) (Remote, bool) {
	authority, path, _ := strings.Cut(rest, "/")
	host, port := cutHost(authority[strings.LastIndex(authority, "@")+1:])
	// A slash in a password makes the user look like a host and the rest like a path.
	cutPassword := strings.Contains(authority, ":") && !strings.Contains(authority, "@") && strings.Contains(path, "@")
	if scheme == "file" || cutPassword || strings.Trim(port, "0123456789") != "" {
		return Remote{}, false
	}
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	return Remote{Host: host, Path: path, SSH: strings.Contains(scheme, "ssh")}, isHost(host)
}

func splitSCP(remote string) (Remote, bool) {
	head, _, _ := strings.Cut(remote, "/")
	user := strings.LastIndex(head, "@")
	host, path := cutHost(remote[user+1:])
	isDrive := user < 0 && len(host) == 1
	return Remote{Host: host, Path: path, SSH: true}, isHost(host) && path != "" && !isDrive
}

// cutHost cuts at the first colon that is outside an IPv6 address.
func cutHost(s string) (host, rest string) {
	if end := strings.Index(s, "]"); end > 0 && s[0] == '[' {
		return s[:end+1], strings.TrimPrefix(s[end+1:], ":")
	}
	host, rest, _ = strings.Cut(s, ":")
	return host, rest
}

func isHost(s string) bool {
	if inner, ok := strings.CutPrefix(s, "["); ok {
		_, err := netip.ParseAddr(strings.TrimSuffix(inner, "]"))
		return err == nil && strings.HasSuffix(s, "]") && !strings.Contains(s, "%")
	}
	return isName(s)
}

// isName refuses a leading dash, so that a host is never an option to ssh.
func isName(s string) bool {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".-_+", r)
	}
	return s != "" && s[0] != '-' && s[0] != '.' && !strings.ContainsFunc(s, odd)
}

// Normalise gives the remote's one spelling, or false if its path names no repo.
func (r Remote) Normalise() (string, bool) {
	path := r.Path
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	if !utf8.ValidString(path) || strings.ContainsFunc(path, unicode.IsControl) {
		return "", false
	}
	path = norm.NFC.String(strings.ToLower(path))
	path = strings.TrimSuffix(strings.TrimRight(path, "/"), ".git")
	parts := slices.DeleteFunc(strings.Split(path, "/"), func(part string) bool {
		return part == "" || part == "." || part == "~"
	})
	host, parts := forgeForm(strings.TrimSuffix(strings.ToLower(r.Host), "."), parts)
	if len(parts) == 0 {
		return "", false
	}
	return host + "/" + strings.Join(parts, "/"), true
}
