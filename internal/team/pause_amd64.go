package team

// pause leaves the core to its other hardware thread for some cycles.
func pause()
