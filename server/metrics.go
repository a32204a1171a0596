package server

import (
	"context"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/brainmod/brainmod/internal/build"
)

// metrics are one node's. No label may hold anything that a caller chose.
type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
}

// ServeMetrics answers /metrics on listener, in the background, until Close. It asks for no token.
func (s *Server) ServeMetrics(listener net.Listener) {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}))
	front := s.newFront(mux)
	front.ConnState = nil // a flood must not hide its own figures
	s.work(func(ctx context.Context) {
		context.AfterFunc(ctx, func() { front.Close() })
		if err := front.Serve(listener); ctx.Err() == nil {
			s.config.Log.Error("metrics are no longer served", "error", err)
		}
	})
}

func (s *Server) mountMetrics() {
	s.metrics = metrics{
		registry: prometheus.NewRegistry(),
		requests: prometheus.NewCounterVec(
			prometheus.CounterOpts{Name: "brainmod_requests_total", Help: "HTTP requests answered."}, []string{"route", "status"}),
		seconds: prometheus.NewHistogramVec(
			prometheus.HistogramOpts{Name: "brainmod_request_seconds", Help: "Time to answer.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 8)}, []string{"route"}),
	}
	claims := func(result string, count func() uint64) prometheus.Collector {
		return counter("brainmod_claims_total", "Claims answered.", prometheus.Labels{"result": result}, count)
	}
	liveHeap := collectors.GoRuntimeMetricsRule{Matcher: regexp.MustCompile(`^/gc/heap/live:bytes$`)}
	s.metrics.registry.MustRegister(
		s.metrics.requests, s.metrics.seconds,
		collectors.NewGoCollector(collectors.WithGoCollectorRuntimeMetrics(liveHeap)),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		collectors.NewDBStatsCollector(s.stores.DB.DB, "brainmod"),
		gauge("brainmod_build_info", "The running version.", prometheus.Labels{"version": build.Version()}, func() int { return 1 }),
		gauge("brainmod_connections", "Open connections, apart from live sockets.", nil, s.crowd.size),
		counter("brainmod_connections_displaced_total", "Connections closed to make room.", nil, s.crowd.displaced.Load),
		gauge("brainmod_sockets", "Open live sockets.", nil, func() int { return s.Live.Stats().Sockets }),
		counter("brainmod_sockets_dropped_total", "Sockets closed for not reading.", nil, func() uint64 { return s.Live.Stats().Dropped }),
		counter("brainmod_frames_throttled_total", "Frames over their person's budget.", nil, func() uint64 { return s.Live.Stats().Throttled }),
		claims("granted", func() uint64 { return s.Holds.Stats().Granted }),
		claims("forced", func() uint64 { return s.Holds.Stats().Forced }),
		claims("refused", func() uint64 { return s.Holds.Stats().Refused }),
	)
}

func (m metrics) request(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.seconds.WithLabelValues(route).Observe(took.Seconds())
}

func gauge(name, help string, labels prometheus.Labels, read func() int) prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help, ConstLabels: labels}, func() float64 { return float64(read()) })
}

func counter(name, help string, labels prometheus.Labels, read func() uint64) prometheus.Collector {
	return prometheus.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels}, func() float64 { return float64(read()) })
}
