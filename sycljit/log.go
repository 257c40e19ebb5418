package sycljit

import "strings"

const compilerName = "sycl-jit"

// cleanLog gives the files in a log the names that their author knows, and drops what is of no use to them.
func cleanLog(log, sourceName string) string {
	log = strings.NewReplacer(
		"Device compilation failed\nDetailed information:\n\t", "",
		"Parsing of user arguments failed\nDetailed information:\n\t", "error: ",
		"warning: option '-fno-sycl-device-lib=all' is deprecated and will be removed in a future release\n", "",
		sourcePath, sourceName,
		sourceDir, "",
		libraryDir, "",
	).Replace(log)
	if log = strings.TrimRight(log, "\n"); log != "" {
		log += "\n"
	}
	return log
}
