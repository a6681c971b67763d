package pickle

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
)

func decoderOf(data string) *Decoder {
	return NewDecoder(io.NewSectionReader(strings.NewReader(data), 0, int64(len(data))), new(listing.Budget))
}

func decode(data string) (Value, error) { return decoderOf(data).Decode() }

// show writes a value much as Python would. An object has its call, then what else is set.
func show(v Value) string {
	var parts []string
	switch v.Kind() {
	case String:
		return strconv.Quote(v.Text())
	case Global:
		return v.Module() + "." + v.Name()
	case Persistent:
		return "id " + show(v.ID())
	case Tuple, List:
		for i := range v.Len() {
			parts = append(parts, show(v.At(i)))
		}
		return fmt.Sprintf(map[Kind]string{Tuple: "(%s)", List: "[%s]"}[v.Kind()], strings.Join(parts, " "))
	case Dict:
		for i := range v.Entries() {
			key, value := v.Entry(i)
			parts = append(parts, show(key)+":"+show(value))
		}
		return "{" + strings.Join(parts, " ") + "}"
	case Object:
		call := v.Call()
		text := show(call.Callable) + show(call.Args)
		for i, part := range []Value{call.Keywords, call.State, call.Appended, call.Assigned} {
			if part.Kind() != None {
				text += []string{" keywords=", " state=", " appended=", " assigned="}[i] + show(part)
			}
		}
		return text
	}
	label, _ := v.Label()
	return label
}

type example struct{ pickle, want string }

func examples() []example {
	return []example{
		{"N.", "None"},
		{"\x80\x02\x88.", "True"},
		{"I00\n.", "False"},
		{"I-7\n.", "-7"},
		{"L5000000000L\n.", "5000000000"},
		{"L119547037146038801333356L\n.", "?"},
		{"K\xff.", "255"},
		{"M\xff\xff.", "65535"},
		{"J\xfe\xff\xff\xff.", "-2"},
		{"\x8a\x00.", "0"},
		{"\x8a\x05\x00\xf2\x05\x2a\x01.", "5000000000"},
		{"\x8b\x02\x00\x00\x00\x00\xff.", "-256"},
		{"\x8a\x09\x00\x00\x00\x00\x00\x00\x00\x00\x01.", "?"},
		{"G\x3f\xf8\x00\x00\x00\x00\x00\x00.", "1.5"},
		{"F1.5\n.", "?"},
		{"S'a'\n.", `"a"`},
		{"Va\n.", `"a"`},
		{"U\x01a.", `"a"`},
		{"T\x01\x00\x00\x00a.", `"a"`},
		{"\x80\x04\x95\x05\x00\x00\x00\x00\x00\x00\x00\x8c\x02\xc3\xa9.", `"é"`},
		{"\x96\x01\x00\x00\x00\x00\x00\x00\x00a\x98.", `"a"`},
		{"(K\x01Nt.", "(1 None)"},
		{"N\x88\x89\x87.", "(None True False)"},
		{"(N\x91.", "(None)"},
		{"]Na(\x88e.", "[None True]"},
		{"]K\x01a]K\x02aa]aK\x03a(K\x04K\x05e.", "[1 [2] [] 3 4 5]"},
		{"\x8f(N\x90.", "[None]"},
		{"}U\x01kK\x01s.", `{"k":1}`},
		{"(U\x01kK\x01d.", `{"k":1}`},
		{"K\x01\x94K\x02q\x05K\x03\x94h\x00h\x05h\x02\x87.", "(1 2 3)"},
		{"K\x01q\x01K\x02q\x02K\x03q\x00h\x00h\x01h\x02\x87.", "(3 1 2)"},
		{"Nr\xff\xff\xff\xff0j\xff\xff\xff\xff.", "None"},
		{"\x88p3\n(NN1(00g3\n2\x86.", "(True True)"},
		{"U\x01mU\x01C\x93.", "m.C"},
		{"cm\nC\nN\x85R\x88b.", "m.C(None) state=True"},
		{"cm\nC\n)\x81(U\x01kK\x01u.", `m.C() assigned={"k":1}`},
		{"cm\nC\n)}\x92Na.", "m.C() keywords={} appended=[None]"},
		{"(Nim\nC\n.", "m.C(None)"},
		{"(cm\nC\nNo.", "m.C(None)"},
		{"cm\nC\n)R\x94cm\nset\nh\x00\x88\x86R0.", "m.C() state=True"},
		{"cm\nC\ncm\nPair\nN\x88\x86\x81R.", "m.C(None True)"},
		{"cm\nC\n)R\x94Ncm\nf\nh\x00\x88\x86R00.", "m.C()"},
		{"C\x01aB\x01\x00\x00\x00bX\x01\x00\x00\x00c\x87.", `("a" "b" "c")`},
		{"\x8d\x01\x00\x00\x00\x00\x00\x00\x00a\x8e\x01\x00\x00\x00\x00\x00\x00\x00b\x86.", `("a" "b")`},
		{"(\x82\x01\x83\x00\x01\x84\x00\x00\x01\x00l.", "[.extension 1 .extension 256 .extension 65536]"},
		{"Pa\n.", `id "a"`},
		{"U\x01aQ.", `id "a"`},
	}
}

func TestOpcodes(t *testing.T) {
	for _, e := range examples() {
		if got, err := decode(e.pickle); err != nil || show(got) != e.want {
			t.Errorf("%q: got %s, %v; want %s", e.pickle, show(got), err, e.want)
		}
		for length := range len(e.pickle) {
			if _, err := decode(e.pickle[:length]); !errors.Is(err, errCutOff) {
				t.Errorf("%q: got %v, want it to be cut off", e.pickle[:length], err)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for pickle, cause := range map[string]string{
		".":                                     "no operand",
		"N(.":                                   "no operand",
		"N\x86.":                                "too few operands",
		"Nt.":                                   "no MARK",
		"\xff":                                  "not an opcode",
		"\x80\x06N.":                            "protocol 6",
		"h\x00.":                                "never stored",
		")Na.":                                  "not a list",
		"]NNs.":                                 "not a dict",
		"}(Nu.":                                 "no value",
		"NNb.":                                  "not an object",
		"NNR.":                                  "not a tuple",
		"NN\x93.":                               "not a string",
		"(o.":                                   "no class",
		"Npx\n.":                                "not an index",
		"0.":                                    "no MARK",
		"Fx\n.":                                 "not a number",
		"Ix\n.":                                 "not a number",
		"\x97.":                                 "not in the file",
		"\x8e\xff\xff\xff\xff\xff\xff\xff\xff.": "ends early",
		"X\xff\xff\xff\x7f.":                    "ends early",
	} {
		if _, err := decode(pickle); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.20q: got %v, want an error with %q", pickle, err, cause)
		}
	}
}

func TestLimits(t *testing.T) {
	repeat := strings.Repeat
	for _, limit := range []struct {
		most   int
		cause  string
		pickle func(n int) string
	}{
		{maxStack, "limit of 1000000 values", func(n int) string { return repeat("(", n-1) + "N." }},
		{maxString, "limit of 4096 bytes", func(n int) string { return "c" + repeat(repeat("m", n)+"\n", 2) + "." }},
	} {
		if _, err := decode(limit.pickle(limit.most)); err != nil {
			t.Errorf("at the %s: %v", limit.cause, err)
		}
		if _, err := decode(limit.pickle(limit.most + 1)); err == nil || !strings.Contains(err.Error(), limit.cause) {
			t.Errorf("past the %s: got %v", limit.cause, err)
		}
	}
}

// text pushes a string of n bytes.
func text(n int) string {
	return string(binary.LittleEndian.AppendUint32([]byte{opBinUnicode}, uint32(n))) + strings.Repeat("x", n)
}

func TestLimitOnTheMemo(t *testing.T) {
	d := decoderOf("")
	d.stack, d.marks, d.op = []ref{ref(None)}, []int{0}, opLongBinPut
	d.memo.sparse = make(map[uint64]ref, maxSparseMemo)
	for i := range uint32(maxSparseMemo + 1) {
		d.operand = binary.LittleEndian.AppendUint32(d.operand[:0], i+2)
		if d.memoize(); (d.err != nil) != (i == maxSparseMemo) {
			t.Fatalf("value %d: got %v", i+1, d.err)
		}
	}
	if !strings.Contains(d.err.Error(), "limit of 500000 values") {
		t.Error(d.err)
	}
}

func TestLongStringsAreSkipped(t *testing.T) {
	first := text(maxString) + text(maxString+1) + text(1<<20) + "\x87."
	d := decoderOf(first + "N.")
	got, err := d.Decode()
	if want := `("` + strings.Repeat("x", maxString) + `" ? ?)`; err != nil || show(got) != want {
		t.Errorf("got %.20s, %v", show(got), err)
	}
	if d.Offset() != int64(len(first)) {
		t.Errorf("it ends at %d, want %d", d.Offset(), len(first))
	}
}

func FuzzDecode(f *testing.F) {
	for _, e := range examples() {
		f.Add([]byte(e.pickle))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		d := decoderOf(string(data))
		if _, err := d.Decode(); err == nil && data[d.Offset()-1] != opStop {
			t.Errorf("it ends at %d, which is not after STOP", d.Offset())
		}
	})
}

func TestArenaKeepsWhatIsAdded(t *testing.T) {
	var a arena[int]
	added := map[uint32][]int{}
	for _, length := range []int{3, pageLength - 4, 1, 0, pageLength, 0, 2, 2*pageLength + 1, 5, 2 * pageLength, 0, pageLength - 1, 1} {
		items := slices.Repeat([]int{len(added) + 1}, length)
		if index := a.add(items...); length > 0 {
			added[index] = items
		} else {
			_ = a.from(index) // even an empty range has a valid index
		}
	}
	for index, want := range added {
		if !slices.Equal(a.from(index)[:len(want)], want) {
			t.Errorf("the %d items at %d changed", len(want), index)
		}
	}
}
