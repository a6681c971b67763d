package eval

import (
	"testing"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// A module looks for these names before it looks for an op.
func TestNoOpIsHiddenByASubModuleOrAConstant(t *testing.T) {
	for _, module := range opModules {
		for _, name := range catalog.Names(module.framework, module.form) {
			if _, form := formOf(module.name + "." + name); form != 0 || module.form == ops.Function && isCommonConstant(name) {
				t.Errorf("%s.%s is hidden", module.name, name)
			}
		}
	}
}

func TestEachReachableLeavesItsArgumentAlone(t *testing.T) {
	inner, visits := new(tensor), 0
	list := &interp.List{Items: []Value{inner}}
	values := []Value{list}
	if eachReachable(values, func(*tensor) { visits++ }); visits != 1 || values[0] != Value(list) {
		t.Errorf("%d visits, and the argument holds a %T", visits, values[0])
	}
}
