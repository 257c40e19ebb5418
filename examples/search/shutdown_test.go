//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
)

// The child is this test, running main.
func TestSIGTERMFinishesTheRequestsUnderWay(t *testing.T) {
	const childVariable = "SEARCH_TEST_DEVICE"
	if device := os.Getenv(childVariable); device != "" {
		os.Args = []string{"search", "-listen", "127.0.0.1:0", "-timeout", "1m", "-embeddings", "small.npy", "-device", device}
		main()
		return
	}
	run := "-test.run=^" + t.Name() + "$"
	everywhere(t, func(t *testing.T, selector string) {
		cmd := exec.CommandContext(t.Context(), Must(os.Executable())(t), run)
		cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), childVariable+"="+selector)
		require.NoError(t, os.WriteFile(filepath.Join(cmd.Dir, "small.npy"), small, 0o600))
		log := bufio.NewScanner(Must(cmd.StderrPipe())(t))
		require.NoError(t, cmd.Start())
		await := func(pattern string) string {
			for log.Scan() {
				t.Log(log.Text())
				if found := regexp.MustCompile(pattern).FindString(log.Text()); found != "" {
					return found
				}
			}
			t.Fatalf("the service ended without %q: %v", pattern, cmd.Wait())
			return ""
		}

		conn := Keep(net.Dial("tcp", await(`127\.0\.0\.1:\d+`)))(t)
		replies := bufio.NewReader(conn)
		reply := func() (int, string) {
			response := Must(http.ReadResponse(replies, nil))(t)
			defer response.Body.Close()
			return response.StatusCode, string(Must(io.ReadAll(response.Body))(t))
		}
		fmt.Fprintf(conn, "POST /search HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(smallRequest))
		code, _ := reply()
		require.Equal(t, http.StatusContinue, code, "the handler has begun")

		require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
		await("finishing")
		fmt.Fprint(conn, smallRequest)
		_, answer := reply()
		require.Equal(t, smallAnswer, answer)
		require.NoError(t, cmd.Wait(), "the child checks for leaks too")
	})
}
