package workspace

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainmod/brainmod/internal/repokey"
)

// identify names the repo by its remote, or else by where it lies on this disk.
func (c *checkout) identify(ctx context.Context, from *sources) error {
	c.remote, c.problem = c.chooseRemote()
	if c.remote == "" {
		c.identifyLocally(c.commonDir)
		return nil
	}
	address := c.config["remote."+c.remote+".url"][0]
	remote, ok := repokey.Split(address)
	// A URL with a real host stands as written: insteadOf often sends one person through a mirror.
	if !ok || !strings.Contains(remote.Host, ".") {
		var err error
		if address, err = Git(ctx, c.repo.Root, "ls-remote", "--get-url", "--", c.remote); err != nil {
			return err
		}
		remote, ok = repokey.Split(address)
	}
	if ok && remote.SSH && !repokey.IsForge(remote.Host) {
		from.add(absolute("", "~/.ssh/config"))
		remote.Host = sshHost(ctx, remote.Host)
	}
	if url, named := remote.Normalise(); ok && named {
		c.identity, c.repo.URL, c.repo.Name = url, url, repokey.Name(url)
	} else {
		c.identifyLocally(c.localOrigin(address))
	}
	return ctx.Err()
}

func (c *checkout) chooseRemote() (name string, problem error) {
	var names []string
	for key := range c.config {
		rest, isRemote := strings.CutPrefix(key, "remote.")
		if name, isURL := strings.CutSuffix(rest, ".url"); isRemote && isURL {
			names = append(names, name)
		}
	}
	chosen := c.config.get("brainmod.remote")
	if slices.Contains(names, chosen) {
		return chosen, nil
	}
	if chosen != "" {
		problem = fmt.Errorf("%s: git config brainmod.remote names no remote of this repo; `git remote` lists them", c.repo.Root)
	}
	switch {
	case slices.Contains(names, "origin"):
		return "origin", problem
	case len(names) == 1:
		return names[0], problem
	case len(names) > 1:
		problem = fmt.Errorf("%s has several remotes and no origin, so teammates are not seen; pick one with `git config brainmod.remote NAME`", c.repo.Root)
	}
	return "", problem
}

// localOrigin gives the git folder that a remote on this disk points at, so
// that its clones match one another, or else the repo's own.
func (c *checkout) localOrigin(address string) string {
	origin := resolve(filepath.Dir(c.commonDir), strings.TrimPrefix(address, "file://"))
	for _, dir := range []string{filepath.Join(origin, ".git"), origin, origin + ".git"} {
		if _, err := os.Stat(filepath.Join(dir, "HEAD")); err == nil {
			return dir
		}
	}
	return c.commonDir
}

func (c *checkout) identifyLocally(gitDir string) {
	folder := gitDir
	if strings.HasPrefix(filepath.Base(folder), ".") {
		folder = filepath.Dir(folder)
	}
	c.identity = "local:" + gitDir
	c.repo.Local = true
	c.repo.Name = strings.TrimSuffix(filepath.Base(folder), ".git")
}

// sshHost resolves an ssh alias. A dotted name is kept unless it leads to a
// public forge, since its HostName may be a tunnel or an address of one person's.
func sshHost(ctx context.Context, alias string) string {
	cmd := exec.CommandContext(ctx, "ssh", "-G", "-o", "CanonicalizeHostname=no", "--", alias)
	cmd.WaitDelay = quickTimeout
	hideWindow(cmd)
	out, err := cmd.Output()
	if err != nil {
		return alias
	}
	for line := range strings.Lines(string(out)) {
		host, ok := strings.CutPrefix(strings.TrimSpace(line), "hostname ")
		if ok && (!strings.Contains(alias, ".") || repokey.IsForge(host)) {
			return host
		}
	}
	return alias
}
