package daemon

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/brainmod/brainmod/client"
)

// maxSocketPath is below what Linux, macOS and Windows allow.
const maxSocketPath = 100

// Folder holds one daemon's lock, log, sessions and notes. A daemon serves one
// sign-in, so a token or credentials named in the environment get their own.
func Folder(m client.Machine) string {
	switch {
	case m.Token != "":
		return filepath.Join(m.Home, "daemon-"+digest(m.Server+" "+m.Token))
	case filepath.Dir(m.Credentials) != filepath.Dir(m.Config) || filepath.Base(m.Credentials) != "credentials.json":
		return filepath.Join(m.Home, "daemon-"+digest(m.Credentials))
	}
	return filepath.Join(m.Home, "daemon")
}

// socketPath returns where the daemon listens, in a folder that only this user can open.
func socketPath(m client.Machine) (string, error) {
	folder := Folder(m)
	if err := privateFolder(folder); err != nil {
		return "", err
	}
	if path := filepath.Join(folder, "socket"); len(path) <= maxSocketPath {
		return path, nil
	}
	short := filepath.Join(sharedTemp(), fmt.Sprintf("brainmod-%d", os.Getuid()))
	return filepath.Join(short, digest(folder)), privateFolder(short)
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return fmt.Sprintf("%x", sum[:8])
}
