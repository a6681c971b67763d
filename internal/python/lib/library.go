package lib

import "github.com/tlayout/tlayout/internal/python/interp"

// Library implements interp.Library.
type Library struct{}

// Attribute implements interp.Library.
func (Library) Attribute(class *interp.Class, name string) (interp.Value, bool) { return nil, false }

// Format implements interp.Library.
func (Library) Format(th *interp.Thread, v interp.Value, spec string) string { return th.Str(v) }

// Builtin returns a builtin function, class or constant. print is the host's.
func Builtin(name string) (interp.Value, bool) { return nil, false }

// Natives returns the part of a module that is written in Go, or nil if it has none. The caller must not change it.
func Natives(module string) map[string]interp.Value { return nil }
