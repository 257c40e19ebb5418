package ze_test

import (
	"fmt"
	"log"
	"time"

	"github.com/gosycl/gosycl/cgo"
	"github.com/gosycl/gosycl/ze"
)

func Example() {
	api, err := ze.Open()
	if err != nil {
		log.Print(err)
		return
	}
	defer api.Close()
	drivers, _ := api.Drivers()
	for _, driver := range drivers {
		devices, _ := api.Devices(driver)
		for _, device := range devices {
			p := ze.DeviceProperties{Stype: ze.StructureTypeDeviceProperties}
			if api.DeviceGetProperties(device, &p) == nil {
				fmt.Println(cgo.GoString(&p.Name[0]))
			}
		}
	}
}

func ExampleMonitor() {
	var (
		api    *ze.API   // from ze.Open
		device ze.Device // from api.Devices
	)
	monitor, err := api.Monitor(device)
	if err != nil {
		log.Print(err)
		return
	}
	for range time.Tick(10 * time.Second) {
		if watts, err := monitor.Power(); err == nil {
			fmt.Printf("%.0f W\n", watts)
		}
	}
}
