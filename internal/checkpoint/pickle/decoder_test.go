package pickle

import (
	"encoding/binary"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
)

func decoderOf(data string) *Decoder {
	return NewDecoder(io.NewSectionReader(strings.NewReader(data), 0, int64(len(data))))
}

func decode(data string) (Value, error) { return decoderOf(data).Decode() }

func tuple(items ...Value) *Sequence { return &Sequence{Items: items, Tuple: true} }

type example struct {
	pickle string
	want   Value
}

func examples() []example {
	class := Global{"m", "C"}
	entries := []Entry{{String("k"), Int(1)}}
	return []example{
		{"N.", nil},
		{"\x80\x02\x88.", Bool(true)},
		{"I00\n.", Bool(false)},
		{"I-7\n.", Int(-7)},
		{"L5000000000L\n.", Int(5e9)},
		{"L119547037146038801333356L\n.", Opaque{}},
		{"K\xff.", Int(255)},
		{"M\xff\xff.", Int(65535)},
		{"J\xfe\xff\xff\xff.", Int(-2)},
		{"\x8a\x00.", Int(0)},
		{"\x8a\x05\x00\xf2\x05\x2a\x01.", Int(5e9)},
		{"\x8b\x02\x00\x00\x00\x00\xff.", Int(-256)},
		{"\x8a\x09\x00\x00\x00\x00\x00\x00\x00\x00\x01.", Opaque{}},
		{"G\x3f\xf8\x00\x00\x00\x00\x00\x00.", Float(1.5)},
		{"F1.5\n.", Float(1.5)},
		{"S'a'\n.", String("a")},
		{"Va\n.", String("a")},
		{"U\x01a.", String("a")},
		{"T\x01\x00\x00\x00a.", String("a")},
		{"\x80\x04\x95\x05\x00\x00\x00\x00\x00\x00\x00\x8c\x02\xc3\xa9.", String("é")},
		{"\x96\x01\x00\x00\x00\x00\x00\x00\x00a\x98.", String("a")},
		{"(K\x01Nt.", tuple(Int(1), nil)},
		{"N\x88\x89\x87.", tuple(nil, Bool(true), Bool(false))},
		{"(N\x91.", tuple(nil)},
		{"]Na(\x88e.", &Sequence{Items: []Value{nil, Bool(true)}}},
		{"\x8f(N\x90.", &Sequence{Items: []Value{nil}}},
		{"}U\x01kK\x01s.", &Dict{entries}},
		{"(U\x01kK\x01d.", &Dict{entries}},
		{"K\x01\x94K\x02q\x05K\x03\x94h\x00h\x05h\x02\x87.", tuple(Int(1), Int(2), Int(3))},
		{"Nr\xff\xff\xff\xff0j\xff\xff\xff\xff.", nil},
		{"\x88p3\n(NN1(00g3\n2\x86.", tuple(Bool(true), Bool(true))},
		{"U\x01mU\x01C\x93.", class},
		{"cm\nC\nN\x85R\x88b.", &Object{Callable: class, Args: tuple(nil), State: Bool(true)}},
		{"cm\nC\n)\x81(U\x01kK\x01u.", &Object{Callable: class, Args: tuple(), Entries: &Dict{entries}}},
		{"cm\nC\n)}\x92Na.", &Object{Callable: class, Args: tuple(), Keywords: &Dict{}, Items: &Sequence{Items: []Value{nil}}}},
		{"(Nim\nC\n.", &Object{Callable: class, Args: tuple(nil)}},
		{"(cm\nC\nNo.", &Object{Callable: class, Args: tuple(nil)}},
		{"cm\nC\n)R\x94cm\nset\nh\x00\x88\x86R0.", &Object{Callable: class, Args: tuple(), State: Bool(true)}},
		{"cm\nC\ncm\nPair\nN\x88\x86\x81R.", &Object{Callable: class, Args: tuple(nil, Bool(true))}},
		{"cm\nC\n)R\x94Ncm\nf\nh\x00\x88\x86R00.", &Object{Callable: class, Args: tuple()}},
		{"C\x01aB\x01\x00\x00\x00bX\x01\x00\x00\x00c\x87.", tuple(String("a"), String("b"), String("c"))},
		{"\x8d\x01\x00\x00\x00\x00\x00\x00\x00a\x8e\x01\x00\x00\x00\x00\x00\x00\x00b\x86.", tuple(String("a"), String("b"))},
		{"(\x82\x01\x83\x00\x01\x84\x00\x00\x01\x00l.", &Sequence{Items: []Value{
			Global{"copyreg", "extension 1"}, Global{"copyreg", "extension 256"}, Global{"copyreg", "extension 65536"},
		}}},
		{"Pa\n.", &Persistent{String("a")}},
		{"U\x01aQ.", &Persistent{String("a")}},
	}
}

func TestOpcodes(t *testing.T) {
	for _, e := range examples() {
		if got, err := decode(e.pickle); err != nil || !reflect.DeepEqual(got, e.want) {
			t.Errorf("%q: got %#v, %v; want %#v", e.pickle, got, err, e.want)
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
		{maxOpcodes, "limit of 10000000 opcodes", func(n int) string { return "N" + repeat("\x98", n-2) + "." }},
		{maxStack, "limit of 1000000 values", func(n int) string { return repeat("(", n-1) + "N." }},
		{maxString, "limit of 4096 bytes", func(n int) string { return "c" + repeat(repeat("m", n)+"\n", 2) + "." }},
		{maxStringBytes, "limit of 128 MiB", func(n int) string {
			return repeat(text(maxString)+"0", n/maxString) + text(n%maxString) + "."
		}},
		{maxSparseMemo, "limit of 2000000 values", func(n int) string {
			pickle := []byte("N")
			for i := range uint32(n) {
				pickle = binary.LittleEndian.AppendUint32(append(pickle, opLongBinPut), i+1)
			}
			return string(pickle) + "."
		}},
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

func TestNothingIsBuiltForAPickleThatIsTooLong(t *testing.T) {
	d := decoderOf("N" + strings.Repeat("\x85", maxOpcodes) + ".")
	if _, err := d.Decode(); err == nil || d.stack != nil {
		t.Errorf("got %v, with %d values built", err, len(d.stack))
	}
}

func TestLongStringsAreSkipped(t *testing.T) {
	first := text(maxString) + text(maxString+1) + text(1<<20) + "\x87."
	d := decoderOf(first + "N.")
	got, err := d.Decode()
	if want := tuple(String(strings.Repeat("x", maxString)), Opaque{}, Opaque{}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %.20v, %v", got, err)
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
