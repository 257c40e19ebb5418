package prom_test

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/gosycl/gosycl/internal/devtest"
	"github.com/gosycl/gosycl/internal/testenv"
	"github.com/gosycl/gosycl/internal/zetest"
	"github.com/gosycl/gosycl/metrics/prom"
	"github.com/gosycl/gosycl/sycl"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// scrape checks each series against its description, the lint and the manual. It returns the gauges, each
// named with its labels' values.
func scrape(t *testing.T) map[string]float64 {
	registry := prometheus.NewPedanticRegistry()
	require.NoError(t, registry.Register(prom.NewCollector()))
	assert.Empty(t, Must(testutil.GatherAndLint(registry))(t))
	manual := string(Must(os.ReadFile("../../docs/observability.md"))(t))
	time.Sleep(10 * time.Millisecond) // for the means to be over some time
	gauges := map[string]float64{}
	for _, family := range Must(registry.Gather())(t) {
		assert.Contains(t, manual, "`"+strings.TrimPrefix(family.GetName(), "gosycl_")+"`")
		for _, m := range family.GetMetric() {
			name := family.GetName()
			for _, label := range m.GetLabel() {
				name += " " + label.GetValue()
			}
			gauges[name] = m.GetGauge().GetValue()
		}
	}
	return gauges
}

func TestBeforeAnyDevice(t *testing.T) { assert.Contains(t, scrape(t), "gosycl_objects buffer") }

func TestOneDeviceOpenedTwice(t *testing.T) {
	Each(t, func(r Rig) {
		Zeros[byte](r, 1<<20)
		Zeros[byte](Open(r.T, r.Info.ID), 1<<20)
		r.Kernel(sycl.OpenCLC(`kernel void f(global int *x) { *x = 1; }`), "f")
		gauges := scrape(r.T)
		assert.EqualValues(r, 2, gauges["gosycl_objects buffer"])
		assert.EqualValues(r, 2<<20, gauges["gosycl_allocated_bytes "+r.Info.ID+" device"])
		assert.EqualValues(r, 1, gauges["gosycl_cache_entries "+r.Info.ID])
		if r.Info.Backend == "opencl" {
			assert.NotContains(r, gauges, "gosycl_device_power_watts "+r.Info.ID)
		}
	})
}

func TestReadings(t *testing.T) {
	zetest.Run(t, zetest.Options{Later: true, Env: OnlyLevelZero}, func(*zetest.Driver) {
		t.Run("scrape", func(t *testing.T) {
			r := Open(t, "")
			Zeros[byte](r, 1<<20)
			require.NoError(t, r.Device.Close(), "the readings go on for what is left of it")
			gauges := scrape(t)
			for name, want := range map[string]float64{
				"memory_used_bytes": 1 << 20, "memory_size_bytes": float64(r.Info.GlobalMemory),
				"temperature_celsius": zetest.Celsius, "power_watts": zetest.Watts, "utilization_ratio": zetest.Utilization,
			} {
				assert.InEpsilon(t, want, gauges["gosycl_device_"+name+" level_zero:0"], 0.02, name)
			}
		})
	})
}

func ExampleNewCollector() {
	prometheus.MustRegister(prom.NewCollector())
	http.Handle("/metrics", promhttp.Handler())
}
