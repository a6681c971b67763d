package eval_test

import (
	"slices"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// The corpus has no files and no bytes. Each want is what NumPy 2.5 gives.
func TestArraysInFilesAndBytes(t *testing.T) {
	for text, want := range map[string]struct {
		layout   string
		readOnly bool
	}{
		"np.memmap('a', 'f4', 'w+', shape=(2, 3), order='F')":           {"(2, 3):(1, 2)+0 float32", false},
		"np.memmap('a', dtype='>f4', mode='r', shape=(2, 2), offset=4)": {"(2, 2):(2, 1)+0 >f4", true},
		"np.fromfile('a', 'S3', 2)":                                     {"(2,):(1,)+0 S3", false},
		"np.frombuffer(b'abcdefgh', 'i2', offset=2)":                    {"(3,):(1,)+1 int16", true},
	} {
		if g := explainWith(t, text); describe(g) != want.layout || g.Final().Tensor.ReadOnly != want.readOnly {
			t.Errorf("%s\n got %s\nwant %+v", text, describe(g), want)
		}
	}
}

// NumPy answers all of these, so they must not be called rejected or given the rule for native numbers.
func TestComputingOnOtherDTypesIsRefused(t *testing.T) {
	expectFailures(t, []failingProgram{
		{"np.zeros(2, '>f4') @ np.zeros(2)", diag.Unsupported, ">f4"},
		{"np.add(np.ones(2), 1, out=np.zeros(2, '>f4'))", diag.Unsupported, ">f4"},
		{"np.zeros(2, 'M8[s]').max()", diag.Unsupported, "datetime64[s]"},
		{"np.zeros(2, 'S3')[0]", diag.Unsupported, "a scalar"},
		{"np.concatenate([np.zeros(2, 'S3'), np.zeros(2, 'U1')])", diag.Unsupported, "S3"},
		{"np.array(['1']).astype('f4')", diag.Unsupported, "converting <U1 to float32"},
		{"np.lib.stride_tricks.as_strided(np.zeros(3, 'i1,f8,S3')[['f0', 'f2']])", diag.Unsupported, "as_strided"},
		{"np.lib.stride_tricks.sliding_window_view(np.zeros(3, 'i1,f8,S3')[['f0', 'f2']], 2)", diag.Unsupported, "sliding_window_view"},
	})
}

// NumPy raises a TypeError.
func TestTheNameOfADTypeTakesNoByteOrder(t *testing.T) {
	expectFailures(t, []failingProgram{{"np.zeros(2, '<float32')", diag.Syntax, "<float32"}})
}

// Each want is what tracemalloc shows NumPy 2.5 to allocate beside the result, in testdata/live/test_numpy_copies.py.
func TestNumPyCountsItsCopiesInside(t *testing.T) {
	const size = 6 * 6 * 8
	for call, want := range map[string]int64{
		"x.argmax(0)": size, "x.argmax(1)": 0, "x.T.cumsum()": size, "x.T.repeat(2, 0)": size, "np.compress([True], x.T, 0)": size,
		"np.tile(x, (2, 2))": 2 * size, "np.nanargmax(x, 0)": 2 * size, "np.sort(x)": 0,
		"x[::-1] @ x": size, "x.T @ x": 0, "x.dot(np.ones((6, 6), 'f4'))": size,
	} {
		var got int64
		for _, hidden := range explainWith(t, "x = np.ones((6, 6))\n"+call).Final().Hidden {
			got += hidden.Bytes.Number()
		}
		if got != want {
			t.Errorf("%s copies %d bytes inside, want %d", call, got, want)
		}
	}
}

func TestALoadedArrayIsReadOnlyIfMappedSo(t *testing.T) {
	options := eval.Options{LoadAll: func(string) ([]eval.Stored, error) {
		l := layout.Layout{DType: layout.Float32}
		return []eval.Stored{{Tensor: ops.Allocate(ops.NumPy, l, l.Bytes())}}, nil
	}}
	for mode, want := range map[string]string{"None": "True <unknown>", "'r'": "False <unknown>", "'c'": "True <unknown>"} {
		text := "a = np.load('a.npy', mmap_mode=" + mode + ")\nprint(a.flags.writeable, a.flags.owndata)\na.T"
		if g := eval.Explain(&diag.Source{Text: text}, options); !slices.Equal(g.Printed, []string{want}) {
			t.Errorf("%s\n got %q (%v)\nwant %s", text, g.Printed, g.Failure, want)
		}
	}
}
