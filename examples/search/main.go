// Search is an HTTP service that finds the embeddings nearest to a vector, by cosine similarity. It scans them
// on the best device, or with the CPU GEMM if there is none, and gives the same answers either way.
//
//	go run ./examples/search -rows 1000 -dim 4
//	curl -d '{"vector": [1, 0, 2, 0], "k": 3}' localhost:8080/search
//	curl localhost:8080/metrics
//
// Its use of gosycl is in scan.go and maxima.cl.
package main

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

var (
	address  = flag.String("listen", "127.0.0.1:8080", "the `address` to serve on")
	selector = flag.String("device", "", "a `selector` such as level_zero:gpu, or none; by default the best device, if any")
	file     = flag.String("embeddings", "", "a .npy `file` with an embedding in each row; by default they are generated")
	rows     = flag.Int("rows", 100_000, "embeddings to generate")
	dim      = flag.Int("dim", 256, "numbers in each generated embedding")
	timeout  = flag.Duration("timeout", 5*time.Second, "the deadline of a search")
)

func main() {
	flag.Parse()
	if flag.NArg() > 0 || *timeout <= 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal does not wait
	if err := run(ctx); err != nil && !errors.Is(err, context.Canceled) {
		slog.Error("search", "error", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	var m matrix
	if *file != "" {
		m, err = load(*file)
	} else {
		m, err = generate(*rows, *dim)
	}
	if err != nil {
		return err
	}
	x, err := newIndex(ctx, m, *selector)
	if err != nil {
		return err
	}
	defer x.close()
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		return err
	}
	slog.Info("listening", "address", listener.Addr(), "device", x.device, "rows", m.rows, "dim", m.dim)

	server := &http.Server{Handler: routes(x, *timeout), ReadTimeout: *timeout, WriteTimeout: 3 * *timeout, IdleTimeout: time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		slog.Info("finishing the requests under way")
		return server.Shutdown(context.Background()) // each has its deadlines
	}
}
