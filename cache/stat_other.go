//go:build !linux

package cache

import (
	"io/fs"
	"time"
)

// No driver loads on these platforms. Files are always compared by content, and privacy rests on the
// permissions that the folder is created with.

func changeTime(info fs.FileInfo) time.Time { return info.ModTime() }

func signatureOf(fs.FileInfo) signature { return signature{} }

func ownedByUs(fs.FileInfo) bool { return true }

func othersCanWrite(fs.FileInfo) bool { return false }
