package web

import (
	"compress/gzip"
	"io"
	"net/http"
	"strings"
)

// boardUpdate answers board.js with the board alone, or with 304 if it is unchanged.
func (s *Site) boardUpdate(v *visit) error {
	page, err := s.loadTeam(v)
	if err != nil {
		return err
	}
	live, err := s.loadBoard(v, page)
	if err != nil {
		return err
	}
	html, err := s.execute("team", "board", live)
	if err != nil {
		return err
	}

	version := `W/"` + digest([]byte(html)) + `"`
	v.w.Header().Set("ETag", version)
	if v.r.Header.Get("If-None-Match") == version {
		v.w.WriteHeader(http.StatusNotModified)
		return nil
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	// Whole pages are not compressed: their size would tell of the secrets in them.
	var body io.Writer = v.w
	if strings.Contains(v.r.Header.Get("Accept-Encoding"), "gzip") {
		v.w.Header().Set("Content-Encoding", "gzip")
		compressed := gzip.NewWriter(v.w)
		defer compressed.Close()
		body = compressed
	}
	io.WriteString(body, html) //nolint:errcheck // the visitor left
	return nil
}
