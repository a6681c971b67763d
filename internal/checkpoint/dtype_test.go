package checkpoint

import "testing"

// Each want is NumPy's str of the loaded array's dtype, without the bar of "|S3".
func TestTextAndRecordsAreListedInFull(t *testing.T) {
	header := func(descr string) string {
		return npyFile("{'descr': "+descr+", 'fortran_order': False, 'shape': (1,)}", 64)
	}
	pickled := func(code, state string) string { return "cnumpy\ndtype\n" + text(code) + "\x85R(K\x03" + state + "tb" }
	field := text("x") + pickled("f4", text("<")) + "K\x04\x86"
	record := pickled("V8", text("|")+"N"+text("x")+"\x85}"+field+"s")
	for data, want := range map[string]string{
		header("'|S3'"):     "S3",
		header("'>U2'"):     ">U2",
		header("'<M8[ms]'"): "datetime64[ms]",
		header("[('x', '>f4'), ('y', '<i2', (2, 3))]"):                           "[('x', '>f4'), ('y', '<i2', (2, 3))]",
		header("[('a', '|u1'), ('', '|V7'), ('b', '<f8')]"):                      "{'names': ['a', 'b'], 'formats': ['u1', '<f8'], 'offsets': [0, 8], 'itemsize': 16}",
		torchZip("cnumpy\n_reconstruct\n)R(K\x01K\x02\x85" + record + "\x89Ntb"): "{'names': ['x'], 'formats': ['<f4'], 'offsets': [4], 'itemsize': 8}",
	} {
		file, err := decodeBytes([]byte(data))
		if err != nil || len(file.Tensors) != 1 {
			t.Fatalf("%s: got %+v, %v", want, file, err)
		}
		loaded, err := file.Loaded(&file.Tensors[0])
		if got := file.Tensors[0].DType; err != nil || got != want || loaded.DType.String() != want {
			t.Errorf("listed as %s and loaded as %v, %v; want %s", got, loaded, err, want)
		}
	}
}

func TestARecarrayIsListedWithItsFields(t *testing.T) {
	field := text("x") + "cnumpy\ndtype\n" + text("f4") + "\x85R(K\x03" + text("<") + "tbK\x00\x86"
	record := "cnumpy\ndtype\ncnumpy\nrecord\n\x85R(K\x03" + text("|") + "N" + text("x") + "\x85}" + field + "sK\x04tb"
	file, err := decodeBytes([]byte(torchZip("cnumpy\n_reconstruct\n)R(K\x01K\x02\x85" + record + "\x89Ntb")))
	if want := "(numpy.record, [('x', '<f4')])"; err != nil || len(file.Tensors) != 1 || file.Tensors[0].DType != want {
		t.Errorf("got %+v, %v; want %s", file, err, want)
	}
}

// The names are as np.save writes them, and the dtypes as NumPy prints them.
func TestTheNameOfAFieldIsDecoded(t *testing.T) {
	for written, want := range map[string]string{"'\xe9'": "'é'", `'a\\b'`: `'a\\b'`, `'a\nb'`: `'a\nb'`, `"it's"`: `"it's"`} {
		file, err := decodeBytes([]byte(npyFile("{'descr': [("+written+", '|u1')], 'fortran_order': False, 'shape': ()}", 1)))
		if want = "[(" + want + ", 'u1')]"; err != nil || file.Tensors[0].DType != want {
			t.Errorf("got %v, %v; want %s", file, err, want)
		}
	}
}
