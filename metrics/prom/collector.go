package prom

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/gosycl/gosycl/internal/own"
	"github.com/gosycl/gosycl/metrics"
)

// NewCollector returns a collector of the whole process, which takes a snapshot at each scrape. Register one.
func NewCollector() prometheus.Collector { return collector{} }

type collector struct{}

func (collector) Collect(out chan<- prometheus.Metric) {
	export(metrics.Read(), func(m prometheus.Metric) { out <- m })
}

// Describe exports a snapshot that has every series, so that each is defined in one place.
func (collector) Describe(out chan<- *prometheus.Desc) {
	n, x := new(int64), new(float64)
	export(metrics.Snapshot{
		Devices:  []metrics.Device{{Readings: metrics.Readings{MemoryUsed: n, MemoryTotal: n, Celsius: x, Watts: x, Utilization: x}}},
		Compiles: map[string]metrics.Histogram{"": {}},
	}, func(m prometheus.Metric) { out <- m.Desc() })
}

// sink takes series that share some labels.
type sink struct {
	send          func(prometheus.Metric)
	names, values []string
}

func (s sink) with(name, value string) sink {
	// A device's name comes from its driver, and a label that is not UTF-8 would fail the scrape.
	n := len(s.names)
	return sink{s.send, append(s.names[:n:n], name), append(s.values[:n:n], strings.ToValidUTF8(value, "?"))}
}

func (s sink) describe(name, help string) *prometheus.Desc {
	return prometheus.NewDesc("gosycl_"+name, help, s.names, nil)
}

// put sends a counter if the name ends in _total, and a gauge otherwise.
func put[T int | int64 | float64](s sink, name, help string, value T) {
	kind := prometheus.GaugeValue
	if strings.HasSuffix(name, "_total") {
		kind = prometheus.CounterValue
	}
	s.send(prometheus.MustNewConstMetric(s.describe(name, help), kind, float64(value), s.values...))
}

func putReading[T int64 | float64](s sink, name, help string, value *T) {
	if value != nil {
		put(s, name, help, *value)
	}
}

func export(m metrics.Snapshot, send func(prometheus.Metric)) {
	s := sink{send: send}
	for _, kind := range own.Kinds() {
		put(s.with("kind", kind), "objects", "Native objects that have not been freed.", m.Objects.Live[kind])
	}
	put(s, "objects_forgotten_total", "Objects that the garbage collector had to close.", m.Objects.Forgotten)
	put(s, "worker_starts_total", "Compiler processes started.", m.Workers.Starts)
	put(s, "worker_restarts_total", "Compiler processes lost to a crash or a limit.", m.Workers.Restarts)
	put(s, "gemm_kernels", "Generated kernels of the CPU GEMM.", m.GEMM.Kernels)
	put(s, "gemm_code_bytes", "Generated code of the CPU GEMM.", m.GEMM.CodeBytes)
	put(s, "gemm_scratch_bytes", "Scratch memory of the CPU GEMM.", m.GEMM.ScratchBytes)

	for stage, h := range m.Compiles {
		buckets := map[float64]uint64{}
		for _, b := range h.Buckets {
			buckets[b.AtMost.Seconds()] = uint64(b.Count)
		}
		desc := s.with("stage", stage).describe("compile_duration_seconds", "Time in each stage of a build.")
		send(prometheus.MustNewConstHistogram(desc, uint64(h.Count), h.Sum.Seconds(), buckets, stage))
	}
	for _, d := range m.Devices {
		exportDevice(s.with("device", d.ID), d)
	}
}

func exportDevice(s sink, d metrics.Device) {
	put(s.with("name", d.Name), "devices_open", "Open handles of the device.", d.Open)
	for memory, bytes := range map[string]int64{"device": d.DeviceBytes, "host": d.HostBytes} {
		put(s.with("memory", memory), "allocated_bytes", "Memory that the driver has allocated for this process.", bytes)
	}
	put(s, "pool_bytes", "Device memory that is kept for reuse.", d.Pool.Bytes)
	put(s, "pool_limit_bytes", "The bound on the memory that is kept for reuse.", d.Pool.Limit)
	put(s, "pool_hits_total", "Buffers that got memory from the pool.", d.Pool.Hits)
	put(s, "pool_misses_total", "Buffers that got memory from the driver.", d.Pool.Misses)
	put(s, "staging_bytes", "Pinned host memory for transfers.", d.Pool.StagingBytes)

	memory, disk := d.Cache.Memory, d.Cache.Disk
	for cache, n := range map[string][3]int64{
		"memory": {memory.Hits, memory.Misses, memory.Stale},
		"disk":   {disk.Hits, disk.Misses, disk.Stale},
	} {
		put(s.with("cache", cache), "cache_hits_total", "Look-ups that a program cache served.", n[0])
		put(s.with("cache", cache), "cache_misses_total", "Look-ups that a program cache did not serve.", n[1])
		put(s.with("cache", cache), "cache_stale_total", "Entries of which an included file had changed.", n[2])
	}
	put(s, "cache_entries", "Programs and objects kept in memory.", memory.Entries)
	put(s, "cache_bytes", "Sources and binaries kept in memory.", memory.Bytes)
	put(s, "cache_evictions_total", "Entries dropped from memory to keep the bounds.", memory.Evictions)
	put(s, "cache_clears_total", "Times that the cache in memory was emptied.", memory.Clears)
	put(s, "cache_retries_total", "Builds repeated after the driver ran out of resources.", memory.Retries)
	put(s, "cache_damaged_total", "Entries on disk that failed their checksum.", disk.Damaged)
	put(s, "cache_writes_total", "Entries written to disk.", disk.Writes)
	put(s, "cache_write_errors_total", "Entries that could not be written to disk.", disk.WriteErrors)

	r := d.Readings
	putReading(s, "device_memory_used_bytes", "Device memory that all processes use.", r.MemoryUsed)
	putReading(s, "device_memory_size_bytes", "The size of the device's memory.", r.MemoryTotal)
	putReading(s, "device_temperature_celsius", "The hottest sensor.", r.Celsius)
	putReading(s, "device_power_watts", "Mean power since the previous snapshot.", r.Watts)
	putReading(s, "device_utilization_ratio", "Share of the time that the device was busy since the previous snapshot.", r.Utilization)
}
