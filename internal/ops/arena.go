package ops

import (
	"github.com/tlayout/tlayout/internal/arena"
	"github.com/tlayout/tlayout/internal/dim"
)

// Arena holds what ops allocate on nearly every call. See package arena.
type Arena struct {
	Args   arena.Of[Arg]
	Values arena.Of[Value]
	Sizes  arena.Of[dim.Dim]
	Ints   arena.Of[int]

	calls    arena.Of[Call]
	tensors  arena.Of[Tensor]
	storages arena.Of[Storage]
}

// heap is never reset, so all calls can share it.
var heap Arena

// Reset takes back all that was allocated.
func (a *Arena) Reset() {
	a.Args.Reset()
	a.Values.Reset()
	a.Sizes.Reset()
	a.Ints.Reset()
	a.calls.Reset()
	a.tensors.Reset()
	a.storages.Reset()
}
