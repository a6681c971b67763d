//go:build !unix

package trace

// guard does nothing where there is no shell to run it.
func guard(string, int) (release func()) { return func() {} }
