package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
	"time"
)

//go:embed static templates
var files embed.FS

// The system's own table is not asked: on Windows it may call a script text/plain.
func contentType(name string) string {
	switch path.Ext(name) {
	case ".css":
		return "text/css; charset=utf-8"
	case ".js":
		return "text/javascript; charset=utf-8"
	}
	return "image/svg+xml"
}

// assetVersions gives each static file a hash of its content, by name.
func assetVersions() map[string]string {
	versions := map[string]string{}
	entries, _ := files.ReadDir("static") // embedded, so it cannot fail
	for _, entry := range entries {
		content, _ := files.ReadFile("static/" + entry.Name())
		versions[entry.Name()] = digest(content)
	}
	return versions
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf("%x", sum[:8])
}

func (s *Site) assetURL(name string) string { return "/static/" + name + "?v=" + s.assets[name] }

func (s *Site) asset(v *visit) error {
	name := v.r.PathValue("file")
	content, err := files.ReadFile("static/" + name)
	if err != nil {
		return noSuchPage()
	}
	// During an upgrade, an old node must not pin its file to the new address.
	if v.form.Get("v") == s.assets[name] {
		v.w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	v.w.Header().Set("Content-Type", contentType(name))
	http.ServeContent(v.w, v.r, name, time.Time{}, bytes.NewReader(content))
	return nil
}
