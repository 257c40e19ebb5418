package metrics

import (
	"time"

	"github.com/gosycl/gosycl/gemm"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/internal/core"
	"github.com/gosycl/gosycl/internal/timing"
	"github.com/gosycl/gosycl/internal/worker"
	"github.com/gosycl/gosycl/sycl"
)

// Snapshot is the state of the process. It is plain data, fit for JSON and expvar. Its counters never fall.
type Snapshot struct {
	Objects sycl.ObjectCounts
	// Devices has an entry for each ID that has ever been opened.
	Devices []Device
	// Compiles has the times of each stage of a build that has run: "sycl-jit", "ocloc", "driver" (the
	// driver's compiler in a worker), "driver-in-process", and "load" (of a finished binary).
	Compiles map[string]Histogram
	Workers  Workers
	// GEMM is the generated code and scratch memory of the CPU GEMM.
	GEMM gemm.Usage
}

// Device is the sum over all the times that one device has been opened.
type Device struct {
	ID, Name string
	// Open counts the sycl.Devices that have not been closed.
	Open int
	// DeviceBytes is the device and shared memory that the driver has allocated, with that in the pool and in
	// graphs. HostBytes is its pinned host memory, with that for staging.
	DeviceBytes, HostBytes int64
	Pool                   sycl.PoolStats
	Cache                  sycl.CacheStats
	Readings               Readings
}

// Readings come from Level Zero's Sysman, and cover all the processes that use the device. Each is nil if the
// device does not give it.
type Readings struct {
	MemoryUsed, MemoryTotal *int64
	Celsius                 *float64
	// Watts and Utilization, from 0 to 1, are means since the previous snapshot.
	Watts, Utilization *float64
}

// Histogram counts durations, of failures too.
type Histogram struct {
	Count   int64
	Sum     time.Duration
	Buckets []Bucket
}

// Bucket counts the durations of at most some bound.
type Bucket struct {
	AtMost time.Duration
	Count  int64
}

// Workers counts the processes that compilers run in. Those that are running are among the live objects.
type Workers struct {
	// Starts includes the ordinary ones, as after a worker has idled.
	Starts int
	// Restarts counts the workers that a job lost to a crash or to a limit of time or memory. The next job starts another.
	Restarts int
}

// Read takes a snapshot. It waits for no queue and no build, and loads no driver.
func Read() Snapshot {
	s := Snapshot{
		Objects:  sycl.Objects(),
		Compiles: map[string]Histogram{},
		Workers:  Workers{worker.Starts(), worker.Losses()},
		GEMM:     gemm.Stats(),
	}
	for _, a := range core.Accounts() {
		s.Devices = append(s.Devices, Device{
			ID: a.Info.ID, Name: a.Info.Name, Open: a.Open, DeviceBytes: a.DeviceBytes, HostBytes: a.HostBytes,
			Pool: a.Pool, Cache: sycl.CacheStats{Memory: a.Memory, Disk: a.Disk}, Readings: readings(a.Monitor),
		})
	}
	for stage, times := range timing.Stages() {
		h := Histogram{Count: times.Count, Sum: times.Sum}
		for i, bound := range timing.Bounds {
			h.Buckets = append(h.Buckets, Bucket{bound, times.Within[i]})
		}
		s.Compiles[stage] = h
	}
	return s
}

func readings(m backend.Monitor) Readings {
	if m == nil {
		return Readings{}
	}
	used, total, err := m.Memory()
	return Readings{given(used, err), given(total, err), given(m.Temperature()), given(m.Power()), given(m.Utilization())}
}

func given[T any](value T, err error) *T {
	if err != nil {
		return nil
	}
	return &value
}
