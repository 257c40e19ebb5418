package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gosycl/gosycl/metrics/prom"
)

const maxBody, maxK = 1 << 20, 1000

func routes(x *index, timeout time.Duration) http.Handler {
	durations := prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "search_duration_seconds", Help: "Time to answer."}, []string{"code"})
	registry := prometheus.NewRegistry()
	registry.MustRegister(prom.NewCollector(), collectors.NewGoCollector(), durations)

	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.Handle("POST /search", promhttp.InstrumentHandlerDuration(durations, http.TimeoutHandler(x, timeout, "no answer in time\n")))
	return http.MaxBytesHandler(mux, maxBody)
}

func (x *index) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if query, k, err := parse(r.Body, x.dim); errors.As(err, new(*http.MaxBytesError)) {
		http.Error(w, fmt.Sprintf("the request is longer than %d bytes", maxBody), http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	} else if matches, err := x.search(r.Context(), query, k); err == nil {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string][]match{"matches": matches}) // it fails only after the deadline
	} else {
		slog.Warn("search", "error", err)
		http.Error(w, "no answer", http.StatusServiceUnavailable)
	}
}

// parse returns a request's vector, at unit length, and its k.
func parse(body io.Reader, dim int) ([]float32, int, error) {
	request := struct {
		Vector []*float64 // or a null would be read as 0
		K      float64
	}{K: 10}
	decoder := json.NewDecoder(transform.NewReader(body, unicode.BOMOverride(transform.Nop)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		return nil, 0, fmt.Errorf(`want JSON such as {"vector": [0.5, 2], "k": 10}: %w`, err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, 0, errors.Join(errors.New("there is more after the request"), err)
	}
	if len(request.Vector) != dim || request.K < 1 || request.K > maxK || request.K != float64(int(request.K)) {
		return nil, 0, fmt.Errorf("want %d numbers and a whole k from 1 to %d, not %d and %v", dim, maxK, len(request.Vector), request.K)
	}
	vector, query := make([]float64, dim), make([]float32, dim)
	for i, v := range request.Vector {
		if v == nil {
			return nil, 0, fmt.Errorf("element %d of the vector is null", i)
		}
		vector[i] = *v
	}
	if normalize(query, vector) == 0 {
		return nil, 0, errors.New("a vector of zeros has no direction")
	}
	return query, int(request.K), nil
}
