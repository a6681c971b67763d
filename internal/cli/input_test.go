package cli

import "testing"

func TestSplitTarget(t *testing.T) {
	for argument, want := range map[string]string{
		"model.py::Block.attend": "Block.attend",
		`C:\src\model.py::Block`: "Block",
		"demo.ipynb::f":          "f",
		"-::f":                   "f",
		`C:\src\model.py`:        "",
		"x[::n]":                 "",
		"3x4 | [::step":          "",
	} {
		if path, target := splitTarget(argument); target != want || want != "" && path+"::"+target != argument {
			t.Errorf("%s splits into %q and %q", argument, path, target)
		}
	}
}
