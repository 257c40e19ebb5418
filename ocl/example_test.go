package ocl_test

import (
	"fmt"
	"log"

	"github.com/gosycl/gosycl/ocl"
)

func Example() {
	api, err := ocl.Open()
	if err != nil {
		log.Print(err)
		return
	}
	defer api.Close()
	platforms, _ := api.Platforms()
	for _, platform := range platforms {
		devices, _ := api.Devices(platform)
		for _, device := range devices {
			name, _ := ocl.InfoString(api.GetDeviceInfo, device, ocl.DeviceName)
			units, _ := ocl.Info[uint32](api.GetDeviceInfo, device, ocl.DeviceMaxComputeUnits)
			fmt.Println(name, units)
		}
	}
}
