package backend

// The names of the back ends and device types, as device selectors spell them.
const (
	OpenCL    = "opencl"
	LevelZero = "level_zero"

	CPU  = "cpu"
	GPU  = "gpu"
	FPGA = "fpga" // every other accelerator too, as in DPC++
)

// Info holds the properties of a device. Sizes are in bytes.
type Info struct {
	// ID selects this device and no other, as in "opencl:0" or "level_zero:0.1".
	ID string `json:"id"`
	// Backend is "opencl" or "level_zero".
	Backend string `json:"backend"`
	// Type is "cpu", "gpu" or "fpga".
	Type     string `json:"type"`
	Name     string `json:"name"`
	Vendor   string `json:"vendor"`
	Platform string `json:"platform"`
	// Version is that of the API which the device implements.
	Version       string `json:"version"`
	DriverVersion string `json:"driverVersion"`

	ComputeUnits int `json:"computeUnits"`
	ClockMHz     int `json:"clockMHz"`
	// MaxGroupSize bounds the work-items of a group, and MaxGroupSides each of its dimensions.
	MaxGroupSize  int    `json:"maxGroupSize"`
	MaxGroupSides [3]int `json:"maxGroupSides"`
	SubDevices    int    `json:"subDevices"`

	GlobalMemory  int64 `json:"globalMemory"`
	LocalMemory   int   `json:"localMemory"`
	MaxAllocation int64 `json:"maxAllocation"`
	// Alignment is that of every allocation, and the one that the device prefers for a view.
	Alignment int `json:"alignment"`
	// ViewAlignment divides the offset of any view that is passed to a kernel. It is 1 where there is USM.
	ViewAlignment int `json:"viewAlignment"`
	// Integrated devices work in the host's memory.
	Integrated bool `json:"integrated"`

	// HostMemory and SharedMemory say whether the device has these kinds of USM.
	HostMemory   bool     `json:"hostMemory"`
	SharedMemory bool     `json:"sharedMemory"`
	SPIRV        bool     `json:"spirv"`
	Float64      bool     `json:"float64"`
	Float16      bool     `json:"float16"`
	Extensions   []string `json:"extensions"`
}
