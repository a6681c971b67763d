package checkpoint

import (
	"archive/zip"
	"encoding/binary"
	"io"
	"strings"
)

// These write files that the frameworks would not.

func littleEndian(n int64) string { return string(binary.LittleEndian.AppendUint64(nil, uint64(n))) }

func text(s string) string { return "X" + littleEndian(int64(len(s)))[:4] + s }

func number(n int64) string { return "\x8a\x08" + littleEndian(n) }

func numbers(ns []int64) string {
	var b strings.Builder
	for _, n := range ns {
		b.WriteString(number(n))
	}
	return "(" + b.String() + "t"
}

// tensorPickle pushes a float32 tensor on a storage of so many elements.
func tensorPickle(key string, elements, offset int64, shape, strides []int64) string {
	storage := "(" + text("storage") + "ctorch\nFloatStorage\n" + text(key) + text("cpu") + number(elements) + "tQ"
	return "ctorch._utils\n_rebuild_tensor_v2\n(" + storage + number(offset) + numbers(shape) + numbers(strides) + "\x89NtR"
}

func smallTensor() string { return tensorPickle("0", 4, 0, []int64{4}, []int64{1}) }

// smallStorage is the data of smallTensor in the legacy form.
func smallStorage() string { return littleEndian(4) + strings.Repeat("\x00", 16) }

func legacyFile(value string, keys ...string) string {
	var list strings.Builder
	for _, key := range keys {
		list.WriteString(text(key) + "a")
	}
	return "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.M\xe9\x03.}." + value + ".]" + list.String() + "."
}

// torchZip has the storage of smallTensor.
func torchZip(value string) string {
	return zipFile("archive/data.pkl", "\x80\x02"+value+".", "archive/data/0", strings.Repeat("\x00", 16))
}

// zipFile takes names and contents in turn. Writing to a Builder cannot fail.
func zipFile(members ...string) string {
	var b strings.Builder
	w := zip.NewWriter(&b)
	for i := 0; i < len(members); i += 2 {
		member, _ := w.Create(members[i])
		_, _ = io.WriteString(member, members[i+1])
	}
	_ = w.Close()
	return b.String()
}

const npyMagic = "\x93NUMPY"

func npyFile(header string, dataBytes int) string {
	return npyMagic + "\x02\x00" + littleEndian(int64(len(header)))[:4] + header + strings.Repeat("\x00", dataBytes)
}

func safetensorsFile(header string, dataBytes int) string {
	return littleEndian(int64(len(header))) + header + strings.Repeat("\x00", dataBytes)
}
