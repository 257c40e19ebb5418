//go:build linux

package main

import (
	"bufio"
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gosycl/gosycl/bench/internal/cc"
	"github.com/gosycl/gosycl/bench/internal/measure"
)

//go:embed c/peer.c
var peerSource string

// tuning matches the variables with which the user's environment could hold a peer back.
var tuning = regexp.MustCompile(`^(OPENBLAS|GOTO|BLIS|MKL|ONEDNN|DNNL|LIBXSMM|OMP|KMP|GOMP)_`)

// process is a peer at work. It is stopped between requests, so that its spinning threads disturb no one.
type process struct {
	peer
	about  string
	cmd    *exec.Cmd
	in     io.Writer
	out    *bufio.Reader
	stderr bytes.Buffer
}

func (b *bench) start(p peer, threads int) (*process, error) {
	flags := append([]string{"-march=native", "-mprefer-vector-width=512"}, p.flags...)
	if !b.wide() {
		flags = append(flags, "-mno-avx512f")
	}
	key := strings.Join(flags, " ")
	if b.programs[key] == "" {
		program := filepath.Join(b.scratch, "peer"+strconv.Itoa(len(b.programs)))
		if err := cc.Compile(program, peerSource, append(flags, "-ldl")...); err != nil {
			return nil, err
		}
		b.programs[key] = program
	}

	r := &process{peer: p, cmd: exec.Command(b.programs[key], p.library)}
	r.cmd.Env = append(slices.DeleteFunc(os.Environ(), tuning.MatchString), p.env...)
	for _, name := range []string{"OMP", "OPENBLAS", "BLIS", "MKL"} {
		r.cmd.Env = append(r.cmd.Env, fmt.Sprintf("%s_NUM_THREADS=%d", name, threads))
	}
	r.cmd.ExtraFiles, r.cmd.Stderr = []*os.File{b.memory.file}, &r.stderr
	// Its own session keeps a shell from reporting the stops, and it must not outlive the benchmark stopped.
	r.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	in, inErr := r.cmd.StdinPipe()
	out, outErr := r.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, r.cmd.Start()); err != nil {
		return nil, err
	}
	r.in, r.out = in, bufio.NewReader(out)
	var err error
	r.about, err = r.answer()
	return r, err
}

func (r *process) answer() (string, error) {
	line, err := r.out.ReadString('\n')
	if err != nil {
		err = r.cmd.Wait()
		return "", fmt.Errorf("%s (%w)", strings.Join(strings.Fields(r.stderr.String()), " "), err)
	}
	return strings.TrimSpace(line), r.cmd.Process.Signal(syscall.SIGSTOP)
}

// loop returns the Loop of a request, which fails with errors.ErrUnsupported if the library has no such GEMM.
func (r *process) loop(request string) measure.Loop {
	return func(warm, calls int) (time.Duration, error) {
		// If these fail, so does the answer, which knows why.
		_, _ = fmt.Fprintln(r.in, request, warm, calls)
		_ = r.cmd.Process.Signal(syscall.SIGCONT)
		line, err := r.answer()
		if err != nil {
			return 0, fmt.Errorf("%s: %w", r.name, err)
		}
		if line == "-1" {
			return 0, errors.ErrUnsupported
		}
		return time.ParseDuration(line + "ns")
	}
}

func (r *process) stop() {
	_ = r.cmd.Process.Kill()
	_ = r.cmd.Wait()
}
