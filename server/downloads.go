package server

import (
	"context"
	"net/http"

	"github.com/brainmod/brainmod/server/download"
)

func (s *Server) mountDownloads(context.Context) error {
	files, err := download.Open(s.config.PublicURL, s.config.Downloads)
	if err != nil {
		return err
	}
	s.work(func(ctx context.Context) {
		<-ctx.Done()
		files.Close()
	})
	s.handle("GET /download/{file}", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := s.Quota.Address(r.Context(), r.RemoteAddr)
		if err == nil {
			err = files.Serve(w, r, r.PathValue("file"))
		}
		if err != nil {
			s.fail(w, r, err)
		}
	}))
	return nil
}
