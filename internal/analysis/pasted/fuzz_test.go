package pasted

import (
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/syntax"
)

func TestASessionsTensorsAreThoseThatItDoesNotChange(t *testing.T) {
	const printed = ">>> x.shape\ntorch.Size([3, 4])\n>>> x.stride()\n(1, 3)\n>>> "
	for line, isKept := range map[string]bool{
		"x.view(12)": true, "y = x": true, "x == y": true, "max = 1": true, "x.shape == (3, 4)": true, "y.add_(x)": true,
		"x = y": false, "y, x = 1, 2": false, "x, y = 1, 2": false, "y=x=z": false, "x.t_()": false, "x.shape = (4, 3)": false,
	} {
		if tensors := Tensors(printed + line + "\n"); len(tensors) == 1 != isKept {
			t.Errorf("after %s, the tensors are %v", line, tensors)
		}
	}
}

// FuzzPasted checks that no text makes a reader panic, and that what they return comes from the text.
func FuzzPasted(f *testing.F) {
	for _, k := range known {
		f.Add("RuntimeError: " + strings.Split(k.words, "|")[0])
	}
	f.Add("  File \"train.py\", line 7, in f\nRuntimeError: shape '[4, -1, 5]' is invalid for input of size 12")
	f.Add("RuntimeError: shape '[4, 01]' is invalid for input of size 12")
	f.Add("ValueError: cannot reshape array of size 12 into shape (5,newaxis)")
	f.Add("Grad strides do not match. grad.sizes() = [64, 1], strides() = [1, 64] bucket_view.sizes() = [64, 1], strides() = [1, 1]")
	f.Add(">>> x.shape\ntorch.Size([3, 4])\n>>> x.stride()\n(1, 3)\nIn [2]: x.dtype\nOut[2]: torch.half\n>>> y, z = x.t_()")
	f.Fuzz(func(t *testing.T, text string) {
		IsProse(text)
		for _, tensor := range Tensors(text) {
			if !strings.Contains(text, tensor.Name+".stride") || !strings.Contains(tensor.Source, "strides=") {
				t.Errorf("the text has no strides of %v", tensor)
			}
		}
		for _, source := range Layouts(text) {
			if strings.Trim(strings.Replace(source, "strides=", "", 1), "0123456789[], ") != "" {
				t.Errorf("the layout %q has more than numbers", source)
			}
		}
		e := Recognize(text)
		if e == nil {
			return
		}
		if slices.Contains([]string{e.Code, e.Summary, e.Meaning, e.Fix}, "") || !strings.Contains(text, e.Script) {
			t.Errorf("the answer %+v lacks a part, or names a file that the text does not", e)
		}
		if _, err := syntax.Parse(e.Example); e.Example != "" && err != nil && len(text) < 200 {
			t.Errorf("the example %q is no chain: %v", e.Example, err)
		}
		e.Commands()
	})
}
