package include

import "embed"

// FS holds the headers for kernel authors, under the names that they are included by.
//
//go:embed gosycl
var FS embed.FS
