// Package download hands out brainmod itself: the archives of a release or, without
// them, the running program; their checksums; and the scripts that install one.
package download

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/brainmod/brainmod/internal/wire"
)

const (
	checksums = "checksums.txt"
	// A program is named prefix + "OS_ARCH", and then its archive's extension if it has one.
	prefix = "brainmod_"
	// A program over a slow line takes far longer than any other answer.
	sendWithin = 30 * time.Minute
)

//go:embed install.sh install.ps1
var scripts embed.FS

// Files are what one server offers.
type Files struct {
	server, release string

	// self stays open, so that it and its checksum agree after an upgrade has replaced the file.
	self    *os.File
	selfSum func() (string, error)
}

// Open offers the archives in the folder release or, if that is "", this program.
// server goes into the scripts, between single quotes.
func Open(server, release string) (*Files, error) {
	f := &Files{server: server, release: release}
	if release != "" {
		if _, err := os.Stat(filepath.Join(release, checksums)); err != nil {
			return nil, fmt.Errorf("BRAINMOD_DOWNLOADS is not the folder of a release: %w", err)
		}
		return f, nil
	}
	path, err := os.Executable()
	if err == nil {
		f.self, err = os.Open(path)
	}
	if err != nil {
		return nil, fmt.Errorf("this program cannot read itself to offer it; set BRAINMOD_DOWNLOADS: %w", err)
	}
	f.selfSum = sync.OnceValues(func() (string, error) {
		program, err := f.program()
		if err != nil {
			return "", err
		}
		hash := sha256.New()
		_, err = io.Copy(hash, program)
		return fmt.Sprintf("%x  %s\n", hash.Sum(nil), selfName), err
	})
	return f, nil
}

const selfName = prefix + runtime.GOOS + "_" + runtime.GOARCH

// Close releases the program's file.
func (f *Files) Close() {
	if f.self != nil {
		f.self.Close()
	}
}

// Serve answers with the file called name. After an error nothing has been written.
func (f *Files) Serve(w http.ResponseWriter, r *http.Request, name string) error {
	content, err := f.open(name)
	if err != nil {
		return err
	}
	if file, ok := content.(io.Closer); ok {
		defer file.Close()
	}
	w.Header().Set("Cache-Control", "no-cache") // the names are the same in every release
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if strings.HasPrefix(name, prefix) {
		w.Header().Set("Content-Type", "application/octet-stream")
		http.NewResponseController(w).SetWriteDeadline(time.Now().Add(sendWithin)) //nolint:errcheck // then the usual one stands
	}
	http.ServeContent(w, r, name, time.Time{}, content)
	return nil
}

func (f *Files) open(name string) (io.ReadSeeker, error) {
	if script, err := scripts.ReadFile(name); err == nil {
		return strings.NewReader(strings.ReplaceAll(string(script), "@SERVER@", f.server)), nil
	}
	switch {
	case f.release != "" && (name == checksums || isArchive(name)):
		if file, err := os.OpenInRoot(f.release, name); err == nil {
			return file, nil
		}
	case f.release == "" && name == checksums:
		line, err := f.selfSum()
		return strings.NewReader(line), err
	case f.release == "" && name == selfName:
		return f.program()
	}
	return nil, wire.NotFound("there is no such download; /download/%s lists them", checksums)
}

func (f *Files) program() (io.ReadSeeker, error) {
	info, err := f.self.Stat()
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(f.self, 0, info.Size()), nil
}

func isArchive(name string) bool {
	extension := filepath.Ext(name)
	return strings.HasPrefix(name, prefix) && name == filepath.Base(name) && (extension == ".gz" || extension == ".zip")
}
