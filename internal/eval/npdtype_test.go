package eval_test

import (
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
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
		{"np.zeros(2, '>f4') + 1", diag.Unsupported, ">f4"},
		{"np.zeros(2, 'M8[s]').max()", diag.Unsupported, "datetime64[s]"},
		{"np.zeros(2, 'S3')[0]", diag.Unsupported, "a scalar"},
		{"np.concatenate([np.zeros(2, 'S3'), np.zeros(2, 'U1')])", diag.Unsupported, "S3"},
		{"np.array(['1']).astype('f4')", diag.Unsupported, "converting <U1 to float32"},
	})
}
