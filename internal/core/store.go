package core

import (
	"encoding/json"
	"strings"

	"github.com/gosycl/gosycl/cache"
	"github.com/gosycl/gosycl/internal/backend"
	"github.com/gosycl/gosycl/ocl/ocloc"
)

// layout starts every key on disk. It changes with an entry's parts, and whenever the runtime would make or
// describe a program differently.
const layout = "build/1"

func toolKey(identity ...string) cache.Key { return cache.NewKey(layout).List(identity) }

// target returns the key of the device and its driver.
func (c *Context) target() cache.Key {
	info := &c.Info
	k := toolKey(info.Backend, info.Platform, info.Vendor, info.Name, info.Version, info.DriverVersion).
		List(info.Extensions).List(c.native.Toolchain().Identity)
	if c.isIntelGPU() {
		// The driver's version leaves out that of its compiler, which ocloc shares.
		identity, _ := ocloc.Identity()
		k = k.Text(identity)
	}
	return k
}

func (c *Context) isIntelGPU() bool {
	return c.Info.Type == backend.GPU && strings.Contains(c.Info.Vendor, "Intel")
}

// An entry has two parts: notes in JSON, and code.

func (b *Builder) store(k cache.Key, notes any, code []byte, files *cache.Files) {
	text, _ := json.Marshal(notes) // plain structs cannot fail
	b.disk.Store(k, cache.Entry{Parts: [][]byte{text, code}, Files: files})
}

func (b *Builder) load(k cache.Key, notes any) (code []byte, files *cache.Files, ok bool) {
	entry, ok := b.disk.Load(k)
	if !ok || len(entry.Parts) != 2 || json.Unmarshal(entry.Parts[0], notes) != nil {
		return nil, nil, false
	}
	return entry.Parts[1], entry.Files, true
}

// compiled is a compiler's output: SPIR-V, or a driver's object. Its exported fields are the entry's notes.
type compiled struct {
	// Flags are for the driver.
	Flags      []string `json:",omitempty"`
	SystemDirs []string `json:",omitempty"`
	Stamp      string   `json:",omitempty"`
	code       []byte
	files      *cache.Files
}

// compiled returns the entry under k, which compile fills in if there is none.
func (b *Builder) compiled(k cache.Key, compile func(*compiled) error) (*compiled, error) {
	c, ok := new(compiled), false
	if c.code, c.files, ok = b.load(k, c); ok {
		return c, nil
	}
	c = new(compiled)
	if err := compile(c); err != nil {
		return nil, err
	}
	b.store(k, c, c.code, c.files)
	return c, nil
}
