package worker

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWorkerThatEndsBeforeItsFirstJobKeepsItsLastWords(t *testing.T) {
	path := filepath.Join(t.TempDir(), "script")
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\necho no such library >&2\n"), 0o700))
	t.Setenv(executableVariable, path)
	p, err := start("probe", currentSetting(), func(*process) {})
	require.NoError(t, err)
	<-p.ended
	require.ErrorContains(t, p.run(t.Context(), "", "", new(string), 1<<30), "its last output:\nno such library")
}
