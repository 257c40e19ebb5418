// Command all runs the benchmarks that were built into its own folder, and keeps their tables in one Markdown
// file for each machine. It needs no Go, so that folder can be copied to the machine to measure.
//
//	all                          every benchmark
//	all launch 'gemm -isa avx2'  some, with flags of their own
//
// A run replaces the sections of the same commands, and leaves the others. A benchmark that fails, as for lack of
// its peer or device, says why and does not stop the rest; the exit code is then 1.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// revision is set by the linker.
var revision = "unknown"

func main() {
	log.SetFlags(0)
	folder := flag.String("results", filepath.Join("docs", "results"), "the `folder` of the results")
	name := flag.String("machine", "", "the `name` of the results' file; by default, after the processor and any GPU")
	limit := flag.Duration("limit", 20*time.Minute, "the time after which one benchmark is stopped")
	list := flag.Bool("list", false, "name the benchmarks, and run none")
	flag.Parse()

	self, err := os.Executable()
	if err != nil {
		log.Fatal(err)
	}
	programs, err := siblings(self)
	if err != nil {
		log.Fatal(err)
	}
	if *list {
		fmt.Println(strings.Join(programs, "\n"))
		return
	}
	commands := programs
	if flag.NArg() > 0 {
		commands = flag.Args()
	}
	for _, command := range commands {
		if words := strings.Fields(command); len(words) == 0 || !slices.Contains(programs, words[0]) {
			log.Printf("%q is none of the benchmarks: %s", command, strings.Join(programs, ", "))
			os.Exit(2)
		}
	}

	m := thisMachine()
	if *name != "" {
		m.name = *name
	}
	s := session{m, filepath.Dir(self), filepath.Join(*folder, slug(m.name)+".md"), *limit, os.Stdout}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = s.runAll(ctx, commands)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// siblings returns the other programs in self's folder.
func siblings(self string) (names []string, err error) {
	dir := filepath.Dir(self)
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if _, err := exec.LookPath(filepath.Join(dir, e.Name())); err == nil && e.Name() != filepath.Base(self) {
			names = append(names, e.Name())
		}
	}
	if err == nil && names == nil {
		err = fmt.Errorf("there is no benchmark in %s: `make bench-build` builds them", dir)
	}
	return names, err
}

type session struct {
	machine
	programs, file string
	limit          time.Duration
	console        io.Writer
}

// runAll saves each result at once, so that an interrupted run keeps what it has.
func (s session) runAll(ctx context.Context, commands []string) (failures error) {
	for _, command := range commands {
		words := strings.Fields(command)
		command = strings.Join(words, " ")
		fmt.Fprintf(s.console, "\n## %s\n\n", command)
		body, failure := s.run(ctx, words)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if failure != nil {
			failures = errors.Join(failures, fmt.Errorf("%s did not finish: %w", command, failure))
		}
		head := fmt.Sprintf("`%sout/bench/%s` at %s, on %s.\n\n%s", settings(), command, revision, time.Now().Format(time.DateOnly), s.hardware)
		if err := save(s.file, s.name, command, withoutHome(head+"\n"+body), failure == nil); err != nil {
			return err
		}
	}
	fmt.Fprintln(s.console, "\nThe results are in", s.file)
	return failures
}

// run returns what a benchmark printed, with what it complained of.
func (s session) run(ctx context.Context, words []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, s.limit)
	defer cancel()
	var tables, notes strings.Builder
	cmd := exec.CommandContext(ctx, filepath.Join(s.programs, words[0]), words[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = io.MultiWriter(s.console, &tables), &notes, time.Second
	err := cmd.Run()
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("stopped after %v", s.limit)
	}
	fmt.Fprint(s.console, &notes)
	body := strings.TrimSpace(tables.String())
	if err != nil {
		body += fmt.Sprintf("\n\n%s %v.", unfinished, err)
	}
	if text := strings.TrimSpace(notes.String()); text != "" {
		body += "\n\n```text\n" + text + "\n```"
	}
	return strings.TrimSpace(body), err
}
