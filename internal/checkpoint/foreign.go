package checkpoint

import "bytes"

// foreignError describes a file that is in none of the formats that are read.
type foreignError struct {
	description string
	hasWeights  bool // the format exists to hold tensors, so a search of a folder must not pass over it
}

func (e *foreignError) Error() string { return e.description }

func identifyForeign(head []byte) error {
	starts := func(prefix string) bool { return bytes.HasPrefix(head, []byte(prefix)) }
	text := bytes.ToLower(bytes.TrimSpace(head))
	e := &foreignError{}
	switch {
	case len(head) == 0:
		e.description = "the file is empty"
	case starts("version https://git-lfs"):
		e.description = "a Git LFS pointer, not the data; fetch that with `git lfs pull`"
	case starts("/annex/objects/"):
		e.description = "a git-annex pointer, not the data; fetch that with `git annex get`"
	case starts("GGUF"):
		e.description, e.hasWeights = "a GGUF file, which is not read", true
	case starts("\x89HDF\r\n"):
		e.description = "an HDF5 file, which is not read"
	case isTar(head):
		e.description = "a tar archive or an old tar checkpoint, which is not read; unpack it, or load it and save it again"
		e.hasWeights = starts("sys_info\x00")
	case starts("\x1f\x8b"), starts("BZh"), starts("\xfd7zXZ\x00"), starts("\x28\xb5\x2f\xfd"):
		e.description = "a compressed file (gzip, bzip2, xz or zstd); decompress it first"
	case bytes.HasPrefix(text, []byte("<!doctype html")), bytes.HasPrefix(text, []byte("<html")):
		e.description = "an HTML page, as a failed download leaves"
	case len(head) > 1 && head[0] == 0x80 && head[1] >= 2 && head[1] <= 5:
		e.description = "a plain pickle without the header that torch.save writes, or one cut off within it"
	case bytes.HasPrefix(text, []byte("{")):
		e.description = `JSON with no "weight_map" in its first MiB, so not the index of a sharded checkpoint`
	case len(head) < len(npyMagic)+4:
		e.description = "too short to be a checkpoint; it may be cut off"
	case bytes.HasPrefix(head[safetensorsPrefix:], []byte("{")):
		e.description = "corrupt: it looks like safetensors, but declares a header far longer than the limit"
	default:
		e.description = "not a checkpoint: its content is none of torch.save, safetensors, index.json, .npy and .npz"
	}
	return e
}

func isTar(head []byte) bool {
	const signatureAt = 257
	return len(head) > signatureAt && bytes.HasPrefix(head[signatureAt:], []byte("ustar"))
}
