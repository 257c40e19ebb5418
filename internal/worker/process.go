package worker

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/internal/own"
)

const (
	// executableVariable names a gosycl binary to start instead of the program itself.
	executableVariable = "GOSYCL_WORKER"
	// memoryInterval is the time between two looks at a busy worker's size.
	memoryInterval = 20 * time.Millisecond
	// tailSize is how much of a worker's output is kept for the report of a crash.
	tailSize = 2048
)

var starts, losses atomic.Int64

// Starts returns the number of workers that this process has started.
func Starts() int { return int(starts.Load()) }

// Losses returns the number of workers that jobs have lost to a crash or a limit.
func Losses() int { return int(losses.Load()) }

// setting is what a worker inherits and a compiler's result may depend on.
type setting struct {
	environment []string
	directory   os.FileInfo
}

func currentSetting() setting {
	directory, _ := os.Stat(".") // nil equals nothing, so no worker is reused then
	return setting{os.Environ(), directory}
}

func (s setting) equal(t setting) bool {
	return slices.Equal(s.environment, t.environment) && os.SameFile(s.directory, t.directory)
}

// process is the parent's view of one worker. It serves one caller at a time.
type process struct {
	name    string
	setting setting
	cmd     *exec.Cmd
	socket  *os.File
	reader  *bufio.Reader
	in      *gob.Decoder
	out     *gob.Encoder
	output  tail
	greeted bool
	// ended is closed once the worker has been reaped and all that it held is free.
	ended chan struct{}
}

// start starts a worker for the named job. When it has ended, for whatever reason, gone is called.
func start(name string, s setting, gone func(*process)) (*process, error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	p := &process{name: name, setting: s, cmd: exec.Command(path, marker+name), ended: make(chan struct{})}
	p.cmd.Args[0] = os.Args[0]
	p.cmd.Env = s.environment
	p.cmd.Stdout, p.cmd.Stderr = &p.output, &p.output
	p.cmd.WaitDelay = time.Second // for a descendant that has left the group and keeps the output open
	if p.socket, err = spawn(p.cmd); err != nil {
		return nil, fmt.Errorf("starting the %s worker: %w", name, err)
	}
	p.reader = bufio.NewReader(p.socket)
	p.in, p.out = gob.NewDecoder(p.reader), gob.NewEncoder(p.socket)
	starts.Add(1)
	var count own.Object
	count.Init(own.Worker, nil, p.socket.Close)
	go func() {
		awaitExit(p.cmd.Process.Pid)
		_ = p.cmd.Wait() // crash reads the status
		count.Drop()
		gone(p)
		close(p.ended)
	}()
	return p, nil
}

func executable() (string, error) {
	if name := os.Getenv(executableVariable); name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("%s: %w", executableVariable, err)
		}
		return path, nil
	}
	if inPlugin.Load() || insideCProgram() {
		return "", fmt.Errorf("compilers are %w in a plugin or a C library, unless %s names a gosycl binary", cgo.ErrUnavailable, executableVariable)
	}
	// The link leads to the running program even after its file has been replaced or deleted.
	return "/proc/self/exe", nil
}

// In a plugin or a C library, starting the executable again would run a main that no init can hold up.
var inPlugin atomic.Bool

var insideCProgram = sync.OnceValue(func() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "-buildmode" && strings.HasPrefix(s.Value, "c-")
	})
})

func (p *process) kill() { _ = p.cmd.Process.Kill() } // it fails only if the worker has ended

func (p *process) end() {
	p.kill()
	<-p.ended
}

func (p *process) resident() int64 { return resident(p.cmd.Process.Pid) }

// run sends q and decodes the answer into r, unless ctx ends or the worker outgrows maxMemory first. After
// an error the worker has ended.
func (p *process) run(ctx context.Context, greeting string, q, r any, maxMemory int64) error {
	if p.greeted { // a new worker may already have said why it cannot start
		p.output.reset()
	}
	result := make(chan error, 1)
	go func() { result <- p.exchange(greeting, q, r) }()
	tick := time.NewTicker(memoryInterval)
	defer tick.Stop()
	var reason error
	for reason == nil {
		select {
		case err := <-result:
			if err != nil {
				p.end()
				return p.explain(err)
			}
			return nil
		case <-ctx.Done():
			reason = interrupted(ctx)
		case <-tick.C:
			if p.resident() > maxMemory {
				reason = fmt.Errorf("%w: it grew past the limit of %d MiB", ErrOutOfMemory, maxMemory>>20)
			}
		}
	}
	p.end()
	<-result
	return fmt.Errorf("%s: %w", p.name, reason)
}

func (p *process) exchange(greeting string, q, r any) error {
	if !p.greeted {
		line, err := p.reader.ReadSlice('\n')
		if err != nil {
			return err
		}
		if string(line) != greeting {
			return fmt.Errorf("it is from another release of gosycl: it speaks %q, and this program %q", line, greeting)
		}
		p.greeted = true
	}
	if err := p.out.Encode(q); err != nil {
		return err
	}
	return p.in.Decode(r)
}

// explain turns the error of an exchange with a worker that has now ended into the reason behind it.
func (p *process) explain(err error) error {
	_, disconnected := errors.AsType[*os.PathError](err)
	if disconnected || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		if err = p.lastWords(); p.greeted {
			return fmt.Errorf("%s: %w: %w", p.name, ErrCrashed, err)
		}
	}
	if !p.greeted {
		return fmt.Errorf("%s cannot serve as the %s worker (%s may name a gosycl binary of this release): %w", p.cmd.Path, p.name, executableVariable, err)
	}
	return fmt.Errorf("talking to the %s worker: %w", p.name, err)
}

func (p *process) lastWords() error {
	text := "no exit status" // the program ignores SIGCHLD, or reaps children that are not its own
	if state := p.cmd.ProcessState; state != nil {
		text = state.String()
		if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signal() == syscall.SIGKILL {
			text += ", as when the system runs out of memory"
		}
	}
	if output := p.output.String(); output != "" {
		text += "; its last output:\n" + output
	}
	return errors.New(text)
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, b...)
	t.text = slices.Delete(t.text, 0, max(0, len(t.text)-tailSize))
	return len(b), nil
}

func (t *tail) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = t.text[:0]
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.text), ""))
}
