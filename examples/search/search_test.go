package main

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/sycl"
	"github.com/gosycl/gosycl/sycl/sycltest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestOnLevelZero(t *testing.T) { OnLevelZero(t) }

// everywhere runs f with no device, and with each.
func everywhere(t *testing.T, f func(t *testing.T, selector string)) {
	t.Run("none", func(t *testing.T) { f(t, "none") })
	Each(t, func(r Rig) { f(r.T, r.Info.ID) })
}

type service struct {
	*index
	*httptest.Server
}

func start(t *testing.T, m matrix, selector string, timeout time.Duration) service {
	sycltest.NoLeaks(t)
	x := Must(newIndex(t.Context(), m, selector))(t)
	t.Cleanup(x.close)
	require.Equal(t, selector, x.device)
	server := httptest.NewServer(routes(x, timeout))
	t.Cleanup(server.Close)
	return service{x, server}
}

func (s service) post(body string) (int, string) {
	response, err := s.Client().Post(s.URL+"/search", "application/json", strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

// exhaustive scores every row.
func exhaustive(m matrix, vector []float64, k int) string {
	query, all := make([]float32, m.dim), make([]match, m.rows)
	normalize(query, vector)
	for row := range all {
		all[row].Row = row
		for i, v := range m.row(row) {
			all[row].Score += float64(v) * float64(query[i])
		}
	}
	slices.SortStableFunc(all, func(a, b match) int { return cmp.Compare(b.Score, a.Score) })
	text, _ := json.Marshal(map[string][]match{"matches": all[:min(k, m.rows)]})
	return string(text) + "\n"
}

// Most rows are copies of a few others, exact or off by less than a float32 product can tell.
func TestConcurrentAnswersAreExact(t *testing.T) {
	const dim = 67
	centres, random := Must(generate(5, dim))(t), rand.New(rand.NewPCG(2, 2))
	near := func(row []float64, noise float64) {
		for i, v := range centres.row(random.IntN(centres.rows)) {
			row[i] = float64(v) + noise*random.NormFloat64()
		}
	}
	m := Must(fill(3001, dim, func(row []float64) error { near(row, []float64{0, 1e-8, 1e-7, 1}[random.IntN(4)]); return nil }))(t)
	answers := map[string]string{}
	for i := range 48 {
		vector, k := make([]float64, dim), []int{1, 2, 10, 93, 95, maxK}[i%6]
		near(vector, float64(i%5)/10)
		answers[fmt.Sprintf(`{"vector": %s, "k": %d}`, Must(json.Marshal(vector))(t), k)] = exhaustive(m, vector, k)
	}
	everywhere(t, func(t *testing.T, selector string) {
		s := start(t, m, selector, time.Minute)
		var wg sync.WaitGroup
		for request, want := range answers {
			wg.Go(func() { _, got := s.post(request); assert.Equal(t, want, got) })
		}
		wg.Wait()

		response := Must(s.Client().Get(s.URL + "/metrics"))(t)
		defer response.Body.Close()
		text := string(Must(io.ReadAll(response.Body))(t))
		assert.Contains(t, text, fmt.Sprintf("search_duration_seconds_count{code=\"200\"} %d\n", len(answers)))
		if selector != "none" {
			assert.Contains(t, text, fmt.Sprintf("gosycl_objects{kind=\"graph\"} %d\n", lanes))
		}
	})
}

func npy(descr, order, shape string, values any) []byte {
	header := fmt.Sprintf("%-117s\n", fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", descr, order, shape))
	file, _ := binary.Append([]byte("\x93NUMPY\x01\x00\x76\x00"+header), binary.LittleEndian, values)
	return file
}

func loadBytes(t *testing.T, file []byte) (matrix, error) {
	path := filepath.Join(t.TempDir(), "größe.npy")
	require.NoError(t, os.WriteFile(path, file, 0o600))
	return load(path)
}

var small = npy("<f4", "False", "4, 2", []float32{0, 2, -3, 0, 0, 0, 0, 7})

const (
	smallRequest = `{"vector": [0, 1e300]}`
	smallAnswer  = `{"matches":[{"row":0,"score":1},{"row":3,"score":1},{"row":1,"score":0},{"row":2,"score":0}]}` + "\n"
)

func TestLoad(t *testing.T) {
	want := matrix{4, 2, []float32{0, 1, -1, 0, 0, 0, 0, 1}}
	assert.Equal(t, want, Must(loadBytes(t, small))(t))
	assert.Equal(t, want, Must(loadBytes(t, npy("<f8", "False", "4, 2", []float64{0, 1e300, -1e-300, 0, 0, 0, 0, 7})))(t))
	for cause, file := range map[string][]byte{
		"no .npy matrix": []byte("1,2\n"),
		"row order":      npy("<f4", "True", "1, 2", []float32{1, 2}),
		"float32":        npy("<i4", "False", "1, 2", []int32{1, 2}),
		"holds NaN":      npy("<f8", "False", "1, 2", []float64{1, math.NaN()}),
		"holds +Inf":     npy("<f8", "False", "1, 2", []float64{1, math.Inf(-1)}),
		"0×2":            npy("<f4", "False", "0, 2", []float32{}),
		"columns":        npy("<f4", "False", "2, 99999999999999999999", []float32{}),
		"is cut short":   npy("<f4", "False", "1000000, 2000", []float32{}),
	} {
		_, err := loadBytes(t, file)
		assert.ErrorContains(t, err, cause)
	}
	for n := range small {
		_, err := loadBytes(t, small[:n])
		assert.Error(t, err)
	}
}

func TestRequests(t *testing.T) {
	s := start(t, Must(loadBytes(t, small))(t), "none", time.Minute)
	for _, c := range []struct {
		body string
		code int
		want string
	}{
		{smallRequest, 200, smallAnswer},
		{"\ufeff" + smallRequest + "\r\n", 200, smallAnswer},
		{`{"vector": [0, 1], "k": 4.0}`, 200, smallAnswer},
		{`{"vector": [0, 1], "k": 2.5}`, 400, "whole k"},
		{``, 400, "want JSON"},
		{`{"vector": [1, 1], "top": 1}`, 400, "top"},
		{`{"vector": [1, 1e999]}`, 400, "1e999"},
		{`{"vector": [1, null]}`, 400, "element 1"},
		{`{"vector": [0, 0]}`, 400, "zeros"},
		{`{"vector": [1]}`, 400, "want 2 numbers"},
		{`{"vector": [1, 1], "k": 0}`, 400, "from 1 to 1000"},
		{`{"vector": [1, 1], "k": 1001}`, 400, "from 1 to 1000"},
		{smallRequest + "}", 400, "more after"},
		{strings.Repeat(" ", maxBody) + smallRequest, 413, "longer"},
	} {
		code, text := s.post(c.body)
		assert.Equal(t, c.code, code, text)
		assert.Contains(t, text, c.want)
	}
}

func TestDeadlineLosesNoLane(t *testing.T) {
	everywhere(t, func(t *testing.T, selector string) {
		s := start(t, Must(loadBytes(t, small))(t), selector, 20*time.Millisecond)
		release := make(chan struct{})
		for range lanes {
			lane := <-s.idle
			s.idle <- func(query []float32) ([]float32, error) { <-release; return lane(query) }
		}
		for range lanes + 1 { // the last waits for a lane
			code, text := s.post(smallRequest)
			assert.Equal(t, http.StatusServiceUnavailable, code, text)
		}
		close(release)
		require.Eventually(t, func() bool { return len(s.idle) == lanes }, time.Minute, time.Millisecond)
		assert.Equal(t, []match{{1, 1}}, Must(s.search(t.Context(), []float32{-1, 0}, 1))(t))
	})
}

func TestFallsBackOnlyIfNoDeviceWasAskedFor(t *testing.T) {
	t.Setenv("ONEAPI_DEVICE_SELECTOR", "opencl:99")
	m := Must(generate(1, 1))(t)
	assert.Equal(t, "none", Must(newIndex(t.Context(), m, ""))(t).device)
	_, err := newIndex(t.Context(), m, "opencl:gpu")
	assert.ErrorIs(t, err, sycl.ErrNoDevice)
}
