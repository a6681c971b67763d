package ops

import "github.com/tlayout/tlayout/internal/diag"

// computingFamilies lists the tables of the ops that make new values.
func computingFamilies() []family { return nil }

func torchAdvancedIndex(*Call, []Value) (Result, error) {
	return Result{}, diag.Errorf(diag.Unsupported, "indexing with lists and tensors is not supported")
}

func numpyAdvancedIndex(c *Call, items []Value) (Result, error) { return torchAdvancedIndex(c, items) }
